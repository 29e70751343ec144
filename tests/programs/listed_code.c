/* One function with a loop, inlined code and a call into a library, reached from two callers; and
 * a recursion. */
#include <math.h>
#include <stdio.h>

static inline double blend(double x, double y) {
  return x / (y + 3.0) / (x + 2.0) * 0.75 + 0.125; /* the inlined line */
}

__attribute__((noinline)) double kernel(long rounds) {
  double x = 1.5;
  for (long i = 0; i < rounds; ++i) {
    x = 1.0 + blend(x, x);
    x = (x + 7.0) / (x + 1.25) / (x + 0.5); /* the own line */
    if (i % 4 == 0) x += cbrt(x);
  }
  printf("%f\n", x);
  return x;
}

__attribute__((noinline)) double twice(long rounds) { return kernel(2 * rounds) + 1.0; }

__attribute__((noinline)) double once(long rounds) { return kernel(rounds) + 2.0; }

__attribute__((noinline)) double descend(int depth, double x) {
  for (long i = 0; i < 2000000; ++i) x = (x + 3.0) / (x + 1.0);
  return depth == 0 ? x : descend(depth - 1, x) / x;
}

int main(int argc, char** argv) {
  (void)argv;
  const long rounds = 12000000L * argc;
  return twice(rounds) + once(rounds) + descend(8 + argc, 1.0) < 0.0;
}
