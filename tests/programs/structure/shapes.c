/* Flow of control that structure recovery can get wrong. The tests compile this file in many ways.
 * A comment [outer/inner] marks a loop, and says how it nests. No other function has one. */
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline, used))

volatile long sink;

KEPT void note(long value) { sink += value; }

KEPT __attribute__((cold)) void complain(long value) { fprintf(stderr, "odd: %ld\n", value); }

/* The loop closes only through a jump table. */
KEPT long dispatch(const unsigned char* program) {
  long total = 0;
  for (int pc = 0; program[pc] != 9; ++pc) { /* [dispatch] */
    switch (program[pc]) {
      case 0:
        total += sink;
        break;
      case 1:
        total *= 3 + sink;
        break;
      case 2:
        note(total);
        break;
      case 3:
        total ^= sink;
        break;
      case 4:
        total -= 7 * sink;
        break;
      case 5:
        for (long i = 0; i < sink; ++i) note(i); /* [dispatch/within_case] */
        break;
      default:
        return -1;
    }
  }
  return total;
}

/* Vectorised, with a second version for overlapping arrays and a remainder. */
KEPT void scale(float* to, const float* from, int rows, int columns) {
  for (int i = 0; i < rows; ++i) {      /* [rows] */
    for (int j = 0; j < columns; ++j) { /* [rows/columns] */
      to[(long)i * columns + j] += 2 * from[j];
    }
    note(i);
  }
}

KEPT void siblings(long count) {
  for (long i = 0; i < count; ++i) { /* [first] */
    note(i);
  }
  while (sink > count) { /* [second] */
    note(-1);
  }
}

/* GCC moves the rare branch to with_cold_part.cold, from where it jumps back into the loop. */
KEPT void with_cold_part(const long* values, long count) {
  for (long i = 0; i < count; ++i) { /* [checking] */
    if (values[i] < 0) {
      complain(values[i]);
      sink = i;
    }
    note(values[i]);
  }
}

KEPT long tail_call(long value) {
  if (value > 3) return dispatch((const unsigned char*)"\2\11");
  return labs(value) + sink;
}

int main(int argc, char** argv) {
  if (argc > 5) puts(argv[5]);
  return (int)tail_call(argc);
}
