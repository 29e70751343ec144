/* The library behind early_threads. Its constructor does all the work. */
#include <pthread.h>
#include "hostile.h"

enum { THREADS = 2 };
static uint64_t total;

static void* fill_table(void* arg) {
  uint64_t* sum = arg;
  *sum = marked_work(*sum, 240000);
  return NULL;
}

__attribute__((constructor)) static void start_up(void) {
  pthread_t threads[THREADS];
  uint64_t sums[THREADS] = {1, 2};
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, fill_table, &sums[i]) == 0);
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    total += sums[i];
  }
}

uint64_t early_result(void) { return total; }
