/* Runs four thousand threads, each far shorter than a sampling period. Their
 * time must still show up in the profile, and a finished thread must give back
 * its timer, descriptors and buffers. */
#include <pthread.h>
#include <sys/resource.h>
#include "hostile.h"

enum { BATCHES = 1000, WIDTH = 4, MAX_GROWTH_KIB = 256 * 1024 };

static void* task(void* arg) {
  uint64_t* sum = arg;
  *sum = marked_work(*sum, 90);
  return NULL;
}

static long peak_kib(void) {
  struct rusage usage;
  CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
  return usage.ru_maxrss;
}

int main(void) {
  uint64_t sums[WIDTH] = {1, 2, 3, 4}, total = 0;
  long peak_before = peak_kib();
  for (int batch = 0; batch < BATCHES; batch++) {
    pthread_t threads[WIDTH];
    for (int i = 0; i < WIDTH; i++) CHECK(pthread_create(&threads[i], NULL, task, &sums[i]) == 0);
    for (int i = 0; i < WIDTH; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  }
  CHECK(peak_kib() - peak_before < MAX_GROWTH_KIB);
  int lowest_free = dup(STDOUT_FILENO);
  CHECK(lowest_free >= 0 && lowest_free < 256);
  for (int i = 0; i < WIDTH; i++) total += sums[i];
  report("short_threads", total);
  return 0;
}
