/* Loads a library through the program's $ORIGIN run path, and that library
 * loads another through its own. The loader picks the search path from whoever
 * calls dlopen, so the profiler must not become the caller. */
#include <dlfcn.h>
#include "hostile.h"

int main(void) {
  /* The inner library is visible only from the outer one. */
  CHECK(dlopen("libinner.so", RTLD_NOW) == NULL);
  const char* why = dlerror();
  CHECK(why && strstr(why, "libinner.so"));

  void* outer = dlopen("libouter.so", RTLD_NOW);
  CHECK(outer);
  work_fn* entry = (work_fn*)dlsym(outer, "outer_entry");
  CHECK(entry);
  uint64_t sum = entry(1, 380000);
  CHECK(dlerror() == NULL);
  report("origin_dlopen", sum);
  return 0;
}
