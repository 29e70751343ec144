#include "tests/programs/known/truth.h"

static double seconds;

NOINLINE __attribute__((constructor)) static void in_library_constructor(void) {
  const double start = cpu_seconds();
  spin(200000000);
  seconds = cpu_seconds() - start;
}

void print_early_truth(void) { print_truth("in_library_constructor", seconds); }
