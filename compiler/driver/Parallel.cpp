#include "compiler/driver/Parallel.h"

#include "runtime/async/ThreadPool.h"
#include "support/CrashContext.h"

#include <pthread.h>

namespace fervor::driver {

unsigned threadsFor(size_t items, unsigned limit) {
  if (items <= 1)
    return 1;
  return std::min<size_t>(items, limit ? limit : fervor_thread_count());
}

void runOnThreads(MLIRContext &context, unsigned threads, function_ref<void()> work) {
  if (threads <= 1)
    return work();
  context.enableMultithreading();
  auto start = [](void *work) -> void * {
    runOnDeepStack(*static_cast<function_ref<void()> *>(work));
    return nullptr;
  };
  // A thread that cannot be had only leaves more for the others.
  SmallVector<pthread_t> helpers;
  for (pthread_t thread;
       helpers.size() + 1 < threads && !pthread_create(&thread, nullptr, start, &work);)
    helpers.push_back(thread);
  work();
  for (pthread_t thread : helpers)
    pthread_join(thread, nullptr);
  context.disableMultithreading();
}

} // namespace fervor::driver
