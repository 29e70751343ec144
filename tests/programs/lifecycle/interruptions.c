/* Works while, or after, something cuts the normal flow short. usage: interruptions CASE
 * A case prints the wall-clock truth of what it times, and fails if its behaviour changed. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/programs/known/truth.h"

NOINLINE static void work(void) {
  const double start = wall_seconds();
  spin(300000000);
  print_truth("work", wall_seconds() - start);
}

static void work_in_handler(int signal) {
  (void)signal;
  work();
}

static void handler_during_sleep(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = work_in_handler}, NULL);
  ualarm(50000, 0);
  sleep(1);
}

static void handler_with_full_mask(void) {
  struct sigaction action = {.sa_handler = work_in_handler};
  struct sigaction installed;
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  sigaction(SIGUSR1, NULL, &installed);
  if (installed.sa_handler != work_in_handler || signal(SIGUSR1, SIG_DFL) != work_in_handler)
    abort();
}

static jmp_buf timed_out;

static void jump_out(int signal) { _longjmp(timed_out, signal); }

static void jump_out_of_sleep(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = jump_out}, NULL);
  if (_setjmp(timed_out) == 0) {
    ualarm(50000, 0);
    sleep(100);
  }
  work();
}

static double asleep_since;

NOINLINE static void* doomed_sleeper(void* unused) {
  asleep_since = wall_seconds();
  sleep(100);
  return unused;
}

static void cancel_a_sleeper(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, doomed_sleeper, NULL);
  work();
  print_truth("doomed_sleeper", wall_seconds() - asleep_since);
  pthread_cancel(thread);
  pthread_join(thread, NULL);
}

static void tiny_signal_stack(void) {
  static char memory[2048];
  stack_t installed;
  /* A kernel may refuse so small a stack. */
  const int accepted =
      sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL) == 0;
  work();
  sigaltstack(NULL, &installed);
  if (accepted && (installed.ss_sp != memory || installed.ss_size != sizeof memory)) abort();
}

static void long_read(void) {
  enum { kBytes = 100 << 20 };
  if (pread(open("/dev/zero", O_RDONLY), malloc(kBytes), kBytes, 0) != kBytes) abort();
  work();
}

static void become_daemon(void) {
  work();
  fflush(stdout);
  if (daemon(1, 1) != 0) abort();
}

static void* wait_at(void* barrier) {
  pthread_barrier_wait(barrier);
  return NULL;
}

static void crowd(void) {
  enum { kThreads = 400 };
  static pthread_barrier_t barrier;
  pthread_t threads[kThreads];
  pthread_barrier_init(&barrier, NULL, kThreads + 1);
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, wait_at, &barrier);
  work();
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
}

int main(int argc, char** argv) {
#define CASE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0) name()
  CASE(handler_during_sleep);
  CASE(handler_with_full_mask);
  CASE(jump_out_of_sleep);
  CASE(cancel_a_sleeper);
  CASE(tiny_signal_stack);
  CASE(long_read);
  CASE(become_daemon);
  CASE(crowd);
  return 0;
}
