/* Computes on threads that have the smallest allowed stack and use most of it.
 * A sample must not need room on the program's stack, and the profiler's own
 * thread-local data must not eat into it. */
#include <limits.h>
#include <pthread.h>
#include "hostile.h"

/* HEADROOM also has to hold what the C library keeps at the top of a stack. */
enum { THREADS = 2, HEADROOM = 7 * 1024 };
static size_t stack_size;

static void* compute(void* arg) {
  uint64_t* sum = arg;
  size_t size = stack_size - HEADROOM;
  volatile unsigned char buffer[size];
  for (size_t i = size; i-- > 0;) buffer[i] = (unsigned char)i;
  *sum = marked_work(*sum, 240000);
  for (size_t i = 0; i < size; i++)
    if (buffer[i] != (unsigned char)i) return NULL;
  return arg;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t threads[THREADS];
  uint64_t sums[THREADS], total = 0;
  stack_size = (size_t)PTHREAD_STACK_MIN;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, stack_size) == 0);
  for (int i = 0; i < THREADS; i++) {
    sums[i] = (uint64_t)i;
    CHECK(pthread_create(&threads[i], &attributes, compute, &sums[i]) == 0);
  }
  for (int i = 0; i < THREADS; i++) {
    void* intact;
    CHECK(pthread_join(threads[i], &intact) == 0 && intact);
    total += sums[i];
  }
  report("tiny_stacks", total);
  return 0;
}
