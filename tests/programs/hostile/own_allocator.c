/* Brings its own malloc, which holds a lock while it computes, masks signals
 * and lists the loaded modules, as allocators with a heap profiler do. Neither
 * a sample nor a wrapper around those calls may enter the allocator again. */
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include "hostile.h"

enum { THREADS = 2, BLOCKS = 400, UNITS = 500, PAGE = 4096 };
static pthread_mutex_t heap_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static _Thread_local uint64_t* volatile charged;

/* Every block is a mapping of its own, with this just below the address. */
struct header {
  void* area;
  size_t length, size;
};

static int first_only(struct dl_phdr_info* info, size_t size, void* arg) { return 1; }

NOINLINE static void keep_books(void) {
  if (pthread_mutex_lock(&heap_lock) != 0) {
    static const char text[] = "own_allocator: failed: malloc was re-entered\n";
    _exit(write(STDERR_FILENO, text, sizeof text - 1) < 0 ? 2 : 1);
  }
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  dl_iterate_phdr(first_only, NULL);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (charged) *charged = marked_work(*charged, UNITS);
  pthread_mutex_unlock(&heap_lock);
}

void* memalign(size_t alignment, size_t size) {
  keep_books();
  if (alignment < 64) alignment = 64;
  size_t length = size + alignment + PAGE;
  char* area = length < size
                   ? MAP_FAILED
                   : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) return NULL;
  char* block = area + alignment - (uintptr_t)area % alignment;
  ((struct header*)block)[-1] = (struct header){area, length, size};
  return block;
}

NOINLINE static struct header header_of(void* block) {
  return block ? ((struct header*)block)[-1] : (struct header){0};
}

void free(void* block) {
  struct header header = header_of(block);
  if (block) munmap(header.area, header.length);
}

size_t malloc_usable_size(void* block) { return header_of(block).size; }

void* malloc(size_t size) { return memalign(1, size); }

void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void** block, size_t alignment, size_t size) {
  return (*block = memalign(alignment, size)) ? 0 : ENOMEM;
}

void* calloc(size_t count, size_t size) {
  return __builtin_mul_overflow(count, size, &size) ? NULL : memalign(1, size);
}

void* realloc(void* old, size_t size) {
  size_t kept = malloc_usable_size(old);
  void* block = malloc(size);
  if (block && old) {
    memcpy(block, old, kept < size ? kept : size);
    free(old);
  }
  return block;
}

static void* allocate(void* sum) {
  for (int i = 0; i < BLOCKS; i++) {
    charged = sum;
    void* volatile block = malloc(100);
    charged = NULL;
    CHECK(block);
    free(block);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  uint64_t sums[THREADS] = {1, 2};
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, allocate, &sums[i]) == 0);
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  report("own_allocator", sums[0] + sums[1]);
  return 0;
}
