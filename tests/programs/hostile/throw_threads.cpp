// Threads throw exceptions, longjmp and take their own backtraces in a loop.
// Samples that interrupt the program's unwinder, or a half-switched stack,
// must not deadlock, crash or make a destructor run the wrong number of times.
#include <execinfo.h>
#include <csetjmp>
#include <stdexcept>
#include <thread>
#include "hostile.h"

constexpr int kRounds = 12000, kDepth = 8;

struct Counted {
  long& destroyed;
  ~Counted() { destroyed++; }
};

NOINLINE static void throw_from(int depth, long& destroyed) {
  Counted guard{destroyed};
  if (depth > 1) return throw_from(depth - 1, destroyed);
  void* frames[32];
  CHECK(backtrace(frames, 32) > 1);
  if (destroyed >= 0) throw std::runtime_error("expected");
}

NOINLINE static void leap(std::jmp_buf target) { std::longjmp(target, 1); }

NOINLINE static void jump_back() {
  std::jmp_buf target;
  if (setjmp(target) == 0) leap(target);
}

static void run(uint64_t* sum) {
  long destroyed = 0;
  for (int round = 0; round < kRounds; round++) {
    try {
      throw_from(kDepth, destroyed);
    } catch (const std::runtime_error&) {
      *sum = marked_work(*sum, 8);
    }
    for (int i = 0; i < 100; i++) jump_back();
  }
  CHECK(destroyed == long{kRounds} * kDepth);
}

int main() {
  uint64_t first = 1, second = 2;
  std::thread other(run, &second);
  run(&first);
  other.join();
  report("throw_threads", first + second);
}
