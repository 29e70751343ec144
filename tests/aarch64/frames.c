/* Frames of many shapes, for stepper.cpp. The tests compile this file in many ways. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KEPT static __attribute__((noinline))

static volatile long sink = 3;

static inline void use(void* memory) { __asm__ volatile("" : : "r"(memory) : "memory"); }

KEPT void leaf(void) { sink = 3; }

KEPT void leaf_with_locals(void) {
  long locals[6];
  use(locals);
}

KEPT void jumps_away(void) {
  leaf_with_locals();
  leaf();
}

KEPT long saves_registers(long depth) {
  if (depth == 0) return 0; /* before the prologue, where the compiler can */
  const long a = sink, b = sink, c = sink;
  const double d = (double)sink;
  jumps_away();
  return saves_registers(depth - 1) * a + b * c + (long)d + sink;
}

KEPT void large_frame(void) {
  char locals[100000];
  use(locals);
  leaf();
  use(locals);
}

KEPT void with_alloca(void) {
  use(alloca(16 * sink));
  large_frame();
  use(0);
}

KEPT void realigned(void) {
  _Alignas(256) char locals[300];
  use(locals);
  with_alloca();
  use(locals);
}

void ordinary(void) {
  for (int i = 0; i < 2; ++i) sink += saves_registers(sink - 1) * 0;
  realigned();
  use(0);
}

/* The first call goes through the loader's lazy binder. */
KEPT void calls_library(long depth) {
  const char* volatile text = "3";
  if (depth > 0) calls_library(depth - 1);
  for (int i = 0; i < 2 && depth == 0; ++i) sink = strtol(text, NULL, 10);
  use(0);
}

/* A signature has 7 bits and a random key, so one in 128 is zero and cannot be seen. Each function
   that is stepped through therefore signs at least seven return addresses. */
void through_stubs(void) {
  calls_library(2 * sink);
  use(0);
}

static void on_signal(int signal) {
  (void)signal;
  with_alloca();
  use(0);
}

static long process;

/* A leaf, so that its return address is in the signal's frame and nowhere else. */
KEPT void raise_in_leaf(long signal) {
  const long id = process;
  register long x0 __asm__("x0") = id;
  register long x1 __asm__("x1") = id;
  register long x2 __asm__("x2") = signal;
  register long x8 __asm__("x8") = SYS_tgkill;
  __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
}

__attribute__((constructor)) static void install_handlers(void) {
  const size_t size = 1 << 20;
  sigaltstack(&(stack_t){.ss_sp = malloc(size), .ss_size = size}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  process = getpid();
}

void signals(void) {
  raise_in_leaf(SIGUSR1);
  raise_in_leaf(SIGUSR2);
  use(0);
}

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>

/* The size of these frames depends on the length of the vectors. */
KEPT svfloat64_t saves_vectors(svfloat64_t value) {
  leaf();
  return svadd_f64_x(svptrue_b64(), value, value);
}

void scalable(void) {
  svfloat64_t local = svdup_f64((double)sink);
  use(&local);
  local = saves_vectors(local);
  use(&local);
}
#endif
