#include "runtime/start/Crash.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <ucontext.h>
#include <unistd.h>

namespace fervor::runtime {
namespace {

CrashReporter theReporter;
std::atomic_flag hasCrashed;
int framesPrinted;
/// What lies below `main` is the same in every program.
bool hasReachedMain;
/// A handler needs a stack of its own to report that the main thread's has overflowed.
char handlerStack[256 << 10];

uintptr_t faultingInstruction(const ucontext_t &context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

void reportStack(uintptr_t fault) {
  if (theReporter.prepare)
    theReporter.prepare();
  void *returns[maxFrames];
  void **end = returns + backtrace(returns, maxFrames);
  void **next = std::find(returns, end, reinterpret_cast<void *>(fault));
  uintptr_t stack[maxFrames] = {fault};
  size_t count = 1;
  while (next != end && ++next != end)
    stack[count++] = reinterpret_cast<uintptr_t>(*next) - 1;
  dprintf(STDERR_FILENO, "Stack, innermost call first:\n");
  theReporter.print({stack, count});
  if (end == returns + maxFrames && !hasReachedMain)
    dprintf(STDERR_FILENO, "  ...\n");
}

void handle(int signal, siginfo_t *, void *context) {
  // The first thread to crash ends the process.
  while (hasCrashed.test_and_set())
    pause();
  // The report takes locks, one of which the program may have died holding.
  constexpr unsigned patienceInSeconds = 20;
  alarm(patienceInSeconds);
  if (signal != SIGILL && signal != SIGTRAP)
    dprintf(STDERR_FILENO, "CRASH: %s\n", sigdescr_np(signal));
  reportStack(faultingInstruction(*static_cast<ucontext_t *>(context)));
  std::signal(signal, SIG_DFL);
  raise(signal);
}

} // namespace

void watchCrashes(CrashReporter reporter) {
  theReporter = reporter;
  if (stack_t stack; sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
    stack = {.ss_sp = handlerStack, .ss_size = sizeof handlerStack};
    sigaltstack(&stack, nullptr);
  }
  constexpr int signals[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  // A second fault, while these are blocked, ends the process at once.
  for (int signal : signals)
    sigaddset(&action.sa_mask, signal);
  for (int signal : signals)
    if (struct sigaction old; sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(signal, &action, nullptr);
}

void makeReadable(char *symbol) {
  auto isDigit = [](char letter) { return letter && std::strchr("0123456789abcdef", letter); };
  constexpr int shortestInstance = 12;
  char *out = symbol;
  for (const char *in = symbol + (*symbol == '$'); *in;) {
    const char *afterDigits = in + 1;
    while (isDigit(*afterDigits))
      ++afterDigits;
    if (*in == '#' || (*in == '.' && afterDigits - in > shortestInstance)) {
      in = afterDigits;
    } else if (in[0] == ':' && in[1] == ':') {
      *out++ = '.';
      in += 2;
    } else {
      *out++ = *in++;
    }
  }
  *out = 0;
}

void printFrame(const char *symbol, const char *place) {
  if (hasReachedMain)
    return;
  char name[512];
  std::snprintf(name, sizeof name, "%s", std::strcmp(symbol, "__wrap_main") == 0 ? "main" : symbol);
  makeReadable(name);
  dprintf(STDERR_FILENO, "  #%d %s%s%s\n", framesPrinted++, name, place ? " at " : "",
          place ? place : "");
  hasReachedMain = std::strcmp(name, "main") == 0;
}

void printForeignFrame(uintptr_t address) {
  if (hasReachedMain)
    return;
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(address), &library);
  dprintf(STDERR_FILENO, "  #%d %s in %s\n", framesPrinted++,
          library.dli_sname ? library.dli_sname : "??",
          library.dli_fname ? library.dli_fname : "??");
}

} // namespace fervor::runtime
