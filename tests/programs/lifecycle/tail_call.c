/* `main` jumps to the work, and so is on no stack. */
#include "tests/programs/known/truth.h"

NOINLINE int all_the_work(void) {
  spin(100000000);
  return 0;
}

int main(void) { return all_the_work(); }
