/* Spins in generated code, at an address that depends on its pid, and names it in a perf map.
 * Prints the map's path, which the caller removes.
 *
 *   perf_map_jit [plain | stale | link | foreign | long] [limited]
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
static const unsigned char kSpin[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                      0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#else
/* stp x29,x30,[sp,#-16]!; mov x29,sp; 1: subs x0,x0,#1; b.ne 1b; ldp x29,x30,[sp],#16; ret */
static const uint32_t kSpin[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400,
                                 0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#endif

enum { kBytes = 8192, kSlot = 64 };

static void check(int is_true) {
  if (!is_true) abort();
}

static void spin_in(const char* code, double seconds, const char* name) {
  const clock_t start = clock();
  double used = 0;
  while (used < seconds) {
    ((void (*)(long))code)(5000000);
    used = (double)(clock() - start) / CLOCKS_PER_SEC;
  }
  printf("truth %s %f\n", name, used);
}

static void write_map(const char* path, const char* code, int filler_lines) {
  FILE* map = fopen(path, "wx");
  check(map != NULL);
  fprintf(map, "%lx %x replaced\n", (uintptr_t)code, kSlot);
  fprintf(map, "%lx %x jit_first\n", (uintptr_t)code, kSlot);
  for (int i = 0; i < filler_lines; ++i) fprintf(map, "%x 1 filler\n", i);
  fprintf(map, "0x%016lx 0x%08x jit_second\n", (uintptr_t)code + kSlot, kSlot);
  check(fclose(map) == 0);
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "plain";
  char* pages = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  check(pages != MAP_FAILED);
  char* code = pages + (size_t)(getpid() % 61) * kSlot;
  for (size_t slot = 0; slot < 3; ++slot) memcpy(code + slot * kSlot, kSpin, sizeof kSpin);
  check(mprotect(pages, kBytes, PROT_READ | PROT_EXEC) == 0);
  __builtin___clear_cache(pages, pages + kBytes);

  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  printf("map %s\n", path);
  unlink(path); /* of an earlier process with this id */
  const int is_link = strcmp(mode, "link") == 0;
  write_map(is_link ? "linked.map" : path, code, strcmp(mode, "long") == 0 ? 20000 : 0);
  char target[4096];
  if (is_link) check(realpath("linked.map", target) != NULL && symlink(target, path) == 0);
  const struct timespec long_ago[2] = {{1000000000, 0}, {1000000000, 0}};
  if (strcmp(mode, "stale") == 0) check(utimensat(AT_FDCWD, path, long_ago, 0) == 0);
  if (strcmp(mode, "foreign") == 0) check(chown(path, 12345, 12345) == 0);

  /* Only now, as a long map is over this limit. */
  const struct rlimit limit = {100000, 100000};
  if (argc > 2) check(setrlimit(RLIMIT_FSIZE, &limit) == 0);

  spin_in(code, 0.2, "jit_first");
  spin_in(code + kSlot, 0.1, "jit_second");
  spin_in(code + 2 * (size_t)kSlot, 0.05, "unnamed");
  return 0;
}
