/* Loads, runs and unloads two libraries in turn, so that both occupy the same
 * addresses and neither is mapped at exit. A quarter of the work belongs under
 * alpha_entry and three quarters under beta_entry, whose frame is larger. */
#include <dlfcn.h>
#include "hostile.h"

NOINLINE static uint64_t run_once(const char* file, const char* name, uint64_t sum, long units) {
  void* library = dlopen(file, RTLD_NOW);
  CHECK(library);
  work_fn* entry = (work_fn*)dlsym(library, name);
  CHECK(entry);
  sum = entry(sum, units);
  CHECK(dlclose(library) == 0);
  CHECK(dlopen(file, RTLD_NOW | RTLD_NOLOAD) == NULL);
  return sum;
}

int main(void) {
  uint64_t sum = 1;
  for (int round = 0; round < 5; round++) {
    sum = run_once("libalpha.so", "alpha_entry", sum, 20000);
    sum = run_once("libbeta.so", "beta_entry", sum, 60000);
  }
  report("same_address", sum);
  return 0;
}
