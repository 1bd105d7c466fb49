// Work at the end of a thread, for code that cannot use the C++ library's thread-local destructors.
#pragma once

#include <pthread.h>

namespace fervor::runtime {

template <void (*release)()>
class ThreadExit {
public:
  /// Has the calling thread run `release` when it ends. False if the system refuses.
  static bool arrange() {
    pthread_once(&once, [] { hasKey = pthread_key_create(&key, [](void *) { release(); }) == 0; });
    return hasKey && pthread_setspecific(key, &key) == 0;
  }

private:
  /// No thread may call into a library that has been unloaded.
  [[gnu::destructor, gnu::used]] static void forgetThreads() {
    if (hasKey)
      pthread_key_delete(key);
  }

  static inline pthread_once_t once = PTHREAD_ONCE_INIT;
  static inline pthread_key_t key;
  static inline bool hasKey;
};

} // namespace fervor::runtime
