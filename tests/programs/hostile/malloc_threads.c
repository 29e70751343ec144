/* Threads contend for one malloc arena while libraries with thread-local
 * storage keep arriving. A sample handler must never allocate, not even by way
 * of a thread-local access that makes the loader grow its tables. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include "hostile.h"

enum { THREADS = 3, LIBRARIES = 20, SLOTS = 64, ROUNDS = 1500 };

static void* churn(void* arg) {
  uint64_t* sum = arg;
  unsigned char* blocks[SLOTS] = {0};
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < 10 * SLOTS; i++) {
      int slot = (i * 37 + round) % SLOTS;
      CHECK(!blocks[slot] || blocks[slot][0] == slot);
      free(blocks[slot]);
      /* Too big for the per-thread cache, so every call takes the lock. */
      blocks[slot] = malloc(2000 + (size_t)(i * 131 + round) % 9000);
      CHECK(blocks[slot]);
      blocks[slot][0] = (unsigned char)slot;
    }
    *sum = marked_work(*sum, 35);
  }
  for (int slot = 0; slot < SLOTS; slot++) free(blocks[slot]);
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  uint64_t sums[THREADS], total = 0;
  mallopt(M_ARENA_MAX, 1);
  for (int i = 0; i < THREADS; i++) {
    sums[i] = (uint64_t)i;
    CHECK(pthread_create(&threads[i], NULL, churn, &sums[i]) == 0);
  }
  for (int i = 0; i < LIBRARIES; i++) {
    char name[32];
    snprintf(name, sizeof name, "libcopy%d.so", i);
    CHECK(dlopen(name, RTLD_NOW));
    total = marked_work(total, 2000);
  }
  for (int i = 0; i < THREADS; i++) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    total += sums[i];
  }
  report("malloc_threads", total);
  return 0;
}
