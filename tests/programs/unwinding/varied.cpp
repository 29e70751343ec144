// Runs through many kinds of frame, for the oracle to unwind.
// usage: varied ROUNDS
// The first round has a trap after every instruction; the others run at full speed.
#include <alloca.h>
#include <sys/time.h>
#include <ucontext.h>

#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

bool stepping = false;
volatile double sink;
volatile int opaque = 37;

// In assembly, as compilers give no unwind information for a push inside a function.
extern "C" void set_trap_flag(long flag);
asm(R"(
  .text
set_trap_flag:
  .cfi_startproc
  pushfq
  .cfi_adjust_cfa_offset 8
  andq $~0x100, (%rsp)
  orq %rdi, (%rsp)
  popfq
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
)");

void step(bool on) { set_trap_flag(on && stepping ? 0x100 : 0); }

[[gnu::noinline]] void use_libm() {
  const double x = opaque * 0.37;
  sink = std::sin(x) + std::exp(x) + std::pow(x, 1.7) + std::tgamma(x) + std::erf(x) +
         std::cos(x * 1e22) + static_cast<double>(std::log(static_cast<long double>(x)));
}

[[gnu::noinline]] void use_libc() {
  char text[256];
  std::snprintf(text, sizeof text, "%d %.3f %s", opaque, opaque * 1.5, "words");
  sink = std::strtod(text, nullptr) + static_cast<double>(std::strlen(text));
  std::qsort(text, 12, 1, [](const void* a, const void* b) { return std::memcmp(a, b, 1); });
  void* volatile block = std::calloc(opaque, 100);
  std::free(block);
}

[[gnu::noinline]] void use_vdso() {
  timespec now{};
  timeval day{};
  for (int i = 0; i < 10; ++i) {
    // The precise clocks try again whenever a tick falls into the reading, which under the trap
    // flag may be every time.
    clock_gettime(stepping ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC, &now);
    if (!stepping) gettimeofday(&day, nullptr);
    sink = static_cast<double>(std::time(nullptr));
  }
}

[[gnu::noinline]] void use_libstdcxx() {
  std::map<std::string, int> counts;
  std::ostringstream out;
  for (int i = 0; i < 4; ++i) {
    out << "a key that is too long to lie in the string itself " << i * opaque;
    ++counts[out.str()];
  }
  sink = static_cast<double>(counts.size());
}

// The compiler realigns this frame and finds its caller through an expression.
[[gnu::noinline]] void realigned(int depth) {
  alignas(64) volatile char aligned[64];
  auto* dynamic = static_cast<volatile char*>(alloca(opaque));
  aligned[0] = 1;
  dynamic[0] = 1;
  depth > 0 ? realigned(depth - 1) : use_libm();
  sink = aligned[0] + dynamic[0];
}

[[gnu::noinline]] void with_frame_pointer() {
  auto* dynamic = static_cast<volatile char*>(alloca(opaque));
  dynamic[0] = 1;
  realigned(2);
  sink = dynamic[0];
}

[[gnu::noinline]] void jump_about() {
  static std::jmp_buf target;
  if (setjmp(target) == 0) std::longjmp(target, 1);
}

// Stays stepping, so that the way back through the signal's trampoline is compared too.
void on_signal(int signal) {
  step(true);
  use_libm();
  if (signal == SIGUSR1) std::raise(SIGUSR2);
}

void send_signals() {
  static char alternate[1 << 18];
  const stack_t stack{.ss_sp = alternate, .ss_size = sizeof alternate};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = on_signal;
  sigaction(SIGUSR1, &action, nullptr);
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR2, &action, nullptr);
  std::raise(SIGUSR1);
}

// The oracle's timer has this signal.
void allow_samples(bool allowed) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGRTMAX);
  sigprocmask(allowed ? SIG_UNBLOCK : SIG_BLOCK, &set, nullptr);
}

// Only the fiber's own work is compared: in the midst of a switch there is no stack to speak of.
void run_in_fiber() {
  static char stack[1 << 18];
  static ucontext_t fiber;
  static ucontext_t home;
  allow_samples(false);
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &home;
  const auto work = [] {
    allow_samples(true);
    step(true);
    use_libc();
    step(false);
  };
  makecontext(&fiber, work, 0);
  swapcontext(&home, &fiber);
  allow_samples(true);
}

void throw_and_catch() {
  try {
    throw std::runtime_error("expected");
  } catch (const std::exception& error) {
    sink = error.what()[0];
  }
}

void run_all() {
  step(true);
  use_libc();
  use_vdso();
  use_libstdcxx();
  with_frame_pointer();
  jump_about();
  throw_and_catch();
  send_signals();
  step(false);
  run_in_fiber();
}

}  // namespace

int main(int argc, char** argv) {
  for (long round = 0; round < (argc > 1 ? std::atol(argv[1]) : 1); ++round) {
    stepping = round == 0;
    run_all();
  }
  return 0;
}
