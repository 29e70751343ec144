/* Common pieces of the stress programs. A program that finds its behaviour
 * changed says so on stderr and exits with status 1; otherwise it prints one
 * line, whose checksum depends on every piece of work it did. */
#ifndef HOSTILE_H
#define HOSTILE_H

#include <errno.h>
#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C"
#endif
    uint64_t
    marked_work(uint64_t seed, long units);

/* The entry point of every plugin has this type. */
typedef uint64_t work_fn(uint64_t seed, long units); /* NOLINT(modernize-use-using): also C */

#define NOINLINE __attribute__((noinline))

#define CHECK(condition)                                                                        \
  do {                                                                                          \
    if (!(condition)) {                                                                         \
      fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", __FILE__, __LINE__, #condition, errno); \
      _exit(1);                                                                                 \
    }                                                                                           \
  } while (0)

static inline void report(const char* name, uint64_t sum) {
  printf("%s ok %016" PRIx64 "\n", name, sum);
  CHECK(fflush(stdout) == 0);
}

#endif
