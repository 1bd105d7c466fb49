#include "tools/lsp/Input.h"

#include "llvm/Support/Errno.h"

#include <poll.h>
#include <unistd.h>

namespace fervor::lsp {

constexpr size_t maxMessageSize = size_t{256} << 20;
constexpr size_t maxExitSize = 4096;

bool Input::receive() {
  pollfd watched{descriptor, POLLIN};
  if (poll(&watched, 1, 0) == 0)
    whileIdle();
  // A client may have left the descriptor non-blocking.
  llvm::sys::RetryAfterSignal(-1, poll, &watched, 1, -1);
  char buffer[1 << 16];
  ssize_t count = llvm::sys::RetryAfterSignal(-1, read, descriptor, &buffer[0], sizeof buffer);
  if (count > 0)
    received.append(buffer, count);
  hasEnded = count <= 0 || received.size() > maxMessageSize;
  if (received.size() > maxMessageSize)
    llvm::errs() << "fervor: error: a message is larger than " << maxMessageSize << " bytes\n";
  return !hasEnded;
}

std::string Input::take(size_t size) {
  std::string taken = received.substr(0, size);
  received.erase(0, size);
  return taken;
}

LogicalResult Input::readStandardMessage(std::string &message) {
  std::optional<size_t> length;
  while (true) {
    while (received.find('\n') == std::string::npos)
      if (!receive())
        return failure();
    std::string line = take(received.find('\n') + 1);
    auto [name, value] = StringRef(line).trim().split(':');
    if (name.empty() && length)
      break;
    if (size_t number = 0;
        name.equals_insensitive("Content-Length") && !value.trim().getAsInteger(10, number))
      length = number;
  }
  while (received.size() < *length)
    if (!receive())
      return failure();
  message = take(*length);
  lastMessage = message.size() <= maxExitSize ? message : "";
  return success();
}

bool Input::isOver() const {
  std::optional<llvm::json::Value> last = llvm::expectedToOptional(llvm::json::parse(lastMessage));
  return hasEnded ||
         (last && last->getAsObject() && last->getAsObject()->getString("method") == "exit");
}

} // namespace fervor::lsp
