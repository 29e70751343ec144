/* One thread waits for a mutex inside a dl_iterate_phdr callback while the
 * mutex's owner computes, and a third loads and unloads a library. A sample
 * handler must find unwind tables without taking any of the loader's locks. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include "hostile.h"

enum { ROUNDS = 20 };
static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static atomic_int in_callback;
static int modules_seen;

static int note_module(struct dl_phdr_info* info, size_t size, void* arg) {
  in_callback = 1;
  pthread_mutex_lock(&registry);
  modules_seen++;
  pthread_mutex_unlock(&registry);
  return 0;
}

static void* list_modules(void* arg) {
  dl_iterate_phdr(note_module, NULL);
  return NULL;
}

static void* reload(void* arg) {
  for (int i = 0; i < 100; i++) {
    void* library = dlopen("libalpha.so", RTLD_NOW);
    CHECK(library);
    CHECK(dlclose(library) == 0);
  }
  return NULL;
}

int main(void) {
  uint64_t sum = 0;
  for (int round = 0; round < ROUNDS; round++) {
    pthread_t lister, loader;
    in_callback = 0;
    pthread_mutex_lock(&registry);
    CHECK(pthread_create(&lister, NULL, list_modules, NULL) == 0);
    while (!in_callback) sched_yield();
    sum = marked_work(sum, 12000);
    pthread_mutex_unlock(&registry);

    CHECK(pthread_create(&loader, NULL, reload, NULL) == 0);
    sum = marked_work(sum, 4000);
    CHECK(pthread_join(lister, NULL) == 0);
    CHECK(pthread_join(loader, NULL) == 0);
  }
  CHECK(modules_seen >= 2 * ROUNDS);
  report("loader_lock", sum);
  return 0;
}
