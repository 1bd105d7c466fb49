// The sanitizers' settings for every fuzzer.

/// LLVM's allocators poison memory in instrumented code, and its libraries never undo that.
extern "C" const char *__asan_default_options() { return "allow_user_poisoning=0"; }

extern "C" const char *__ubsan_default_options() { return "print_stacktrace=1"; }
