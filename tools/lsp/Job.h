// Runs one piece of the server's work in a process of its own.
#pragma once

#include "tools/common/Child.h"
#include "llvm/Support/JSON.h"

namespace fervor::lsp {

class Job {
public:
  using Work = function_ref<llvm::json::Value()>;

  explicit Job(Work work);

  /// False if `descriptor` became readable before the job ended.
  bool wait(int descriptor = -1);
  /// Waits for the end. Fails if the work crashed or ran out of time.
  llvm::Expected<llvm::json::Value> result();

private:
  std::unique_ptr<tools::Child> child;
  std::string output;
  std::string failure;
};

} // namespace fervor::lsp
