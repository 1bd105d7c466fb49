#include "tools/lsp/Job.h"

#include <poll.h>
#include <unistd.h>

namespace fervor::lsp {

namespace json = llvm::json;

constexpr std::chrono::seconds timeLimit{30};

Job::Job(Work work) {
  auto run = [&](int pipe) {
    tools::writeAll(pipe, llvm::formatv("{0}", work()).str());
    // The server need not wait while this process is taken apart.
    close(pipe);
    return 0;
  };
  if (llvm::Error error = tools::Child::start(run).moveInto(child))
    failure = llvm::toString(std::move(error));
}

bool Job::wait(int descriptor) {
  while (failure.empty() && child->pipe() >= 0) {
    auto left = std::chrono::ceil<std::chrono::milliseconds>(timeLimit - child->age());
    pollfd watched[] = {{child->pipe(), POLLIN}, {descriptor, POLLIN}};
    poll(watched, std::size(watched), std::max<int>(left.count(), 0));
    if (watched[0].revents)
      child->read(output);
    else if (watched[1].revents)
      return false;
    else if (left.count() <= 0)
      failure = llvm::formatv("the front end did not finish within {0} s", timeLimit.count());
  }
  return true;
}

llvm::Expected<json::Value> Job::result() {
  wait();
  if (!failure.empty())
    return llvm::createStringError(failure);
  if (std::optional<json::Value> value = llvm::expectedToOptional(json::parse(output)))
    return std::move(*value);
  return llvm::createStringError("the front end " +
                                 tools::describeStatus(child->status(true).value_or(0)) +
                                 "; please report this as a bug");
}

} // namespace fervor::lsp
