/* Runs short OpenMP loops, then tasks, on a pool of threads that the
 * runtime starts and never joins. The pool's samples must unwind through the
 * runtime and must be kept, although its threads are still alive at exit. */
#include <omp.h>
#include "hostile.h"

enum { THREADS = 2, REGIONS = 50, CHUNKS = 8, TASKS = 200 };

NOINLINE static uint64_t in_loops(uint64_t seed) {
  uint64_t sum = 0;
#pragma omp parallel for num_threads(THREADS) schedule(dynamic) reduction(+ : sum)
  for (int chunk = 0; chunk < CHUNKS; chunk++) sum += marked_work(seed + (uint64_t)chunk, 480);
  return sum;
}

NOINLINE static uint64_t in_tasks(uint64_t seed) {
  uint64_t sum = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
  for (int task = 0; task < TASKS; task++) {
#pragma omp task shared(sum)
    {
      uint64_t part = marked_work(seed + (uint64_t)task, 1000);
#pragma omp atomic
      sum += part;
    }
  }
  return sum;
}

int main(void) {
  uint64_t sum = 1;
  for (int region = 0; region < REGIONS; region++) sum = in_loops(sum);
  CHECK(!omp_in_parallel());
  report("openmp_regions", in_tasks(sum));
  return 0;
}
