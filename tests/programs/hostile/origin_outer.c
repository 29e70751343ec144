/* The middle library of origin_dlopen. Only its run path leads to libinner.so. */
#include <dlfcn.h>
#include "hostile.h"

uint64_t outer_entry(uint64_t seed, long units) {
  void* inner = dlopen("libinner.so", RTLD_LAZY);
  CHECK(inner);
  work_fn* entry = (work_fn*)dlsym(inner, "inner_entry");
  CHECK(entry);
  return entry(seed, units) + 1;
}
