/* A program at a fixed address calls into a library whose first segment is not
 * at address zero and whose code has an address unrelated to its file offset.
 * Unwinding and naming must go by the program headers, not by that offset. */
#include <dlfcn.h>
#include "hostile.h"

int main(void) {
  void* library = dlopen("libshifted.so", RTLD_NOW);
  CHECK(library);
  work_fn* entry = (work_fn*)dlsym(library, "shifted_entry");
  CHECK(entry);
  report("shifted_segments", entry(3, 380000));
  return 0;
}
