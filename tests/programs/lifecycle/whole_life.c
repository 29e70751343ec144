/* Works at each stage of a process's life, and on each kind of thread. */
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "tests/programs/known/truth.h"

#define STAGE(name)                            \
  NOINLINE static void name(void) {            \
    const double start = cpu_seconds();        \
    spin(200000000);                           \
    print_truth(#name, cpu_seconds() - start); \
  }

STAGE(in_posix_thread)
STAGE(in_c11_thread)
STAGE(in_key_destructor)
STAGE(in_exit_handler)
STAGE(in_destructor)

/* In early_stage.c, a library that is initialised before the program. */
void print_early_truth(void);

static pthread_key_t key;

static void destroy_key(void* value) {
  (void)value;
  in_key_destructor();
}

static void* run_posix_thread(void* value) {
  pthread_setspecific(key, value);
  in_posix_thread();
  pthread_exit(NULL);
}

static int run_c11_thread(void* unused) {
  (void)unused;
  in_c11_thread();
  return 7;
}

__attribute__((destructor)) static void destroy(void) { in_destructor(); }

int main(void) {
  pthread_t posix_thread;
  thrd_t c11_thread;
  int result = 0;
  print_early_truth();
  pthread_key_create(&key, destroy_key);
  pthread_create(&posix_thread, NULL, run_posix_thread, &key);
  thrd_create(&c11_thread, run_c11_thread, NULL);
  pthread_join(posix_thread, NULL);
  thrd_join(c11_thread, &result);
  atexit(in_exit_handler);
  return result == 7 ? 0 : 1;
}
