/* Blocks nearly every signal in every thread and collects them in one thread
 * with sigwait. The workers must still be sampled, and the program
 * must see no signal but the one it sent. */
#include <pthread.h>
#include <signal.h>
#include "hostile.h"

static sigset_t all;

static void* collect(void* arg) {
  int number;
  CHECK(sigwait(&all, &number) == 0);
  CHECK(number == SIGUSR1);
  return NULL;
}

static void* compute(void* arg) {
  uint64_t* sum = arg;
  *sum = marked_work(*sum, 240000);
  sigset_t pending;
  CHECK(sigpending(&pending) == 0);
  for (int number = 1; number <= SIGRTMAX; number++) CHECK(sigismember(&pending, number) != 1);
  return NULL;
}

int main(void) {
  pthread_t collector, worker;
  uint64_t mine = 1, theirs = 2;
  sigfillset(&all);
  sigdelset(&all, SIGINT); /* stay stoppable from a terminal or a test runner */
  sigdelset(&all, SIGTERM);
  CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
  CHECK(pthread_create(&collector, NULL, collect, NULL) == 0);
  CHECK(pthread_create(&worker, NULL, compute, &theirs) == 0);
  compute(&mine);
  CHECK(pthread_join(worker, NULL) == 0);
  CHECK(kill(getpid(), SIGUSR1) == 0);
  CHECK(pthread_join(collector, NULL) == 0);
  report("blocked_signals", mine + theirs);
  return 0;
}
