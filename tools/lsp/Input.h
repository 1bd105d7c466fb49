// Reads the client's messages, and lets the server work while it waits for them.
#pragma once

#include "support/LLVM.h"
#include "llvm/Support/LSP/Transport.h"

namespace fervor::lsp {

class Input final : public llvm::lsp::JSONTransportInput {
public:
  /// `whileIdle` returns when the descriptor is readable, or when it has nothing left to do.
  Input(int descriptor, std::function<void()> whileIdle)
      : descriptor(descriptor), whileIdle(std::move(whileIdle)) {}

  bool hasError() const override { return false; }
  bool isEndOfInput() const override { return hasEnded; }
  LogicalResult readStandardMessage(std::string &message) override;
  LogicalResult readDelimitedMessage(std::string &) override { return failure(); }

  /// Whether the input has ended, or the last message was `exit`.
  bool isOver() const;

private:
  bool receive();
  std::string take(size_t size);

  int descriptor;
  std::function<void()> whileIdle;
  std::string received;
  /// Empty if it was long.
  std::string lastMessage;
  bool hasEnded = false;
};

} // namespace fervor::lsp
