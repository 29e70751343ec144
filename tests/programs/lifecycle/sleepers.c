/* Spends wall-clock time in several kinds of waiting. One thread never wakes. */
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/programs/known/truth.h"

static double forever_since;

NOINLINE static void* sleep_forever(void* unused) {
  (void)unused;
  forever_since = wall_seconds();
  poll(NULL, 0, -1);
  abort();
}

NOINLINE static void one_long_sleep(void) {
  if (usleep(400000) != 0) abort();
}

/* Each is much shorter than a period. */
NOINLINE static void short_sleep(void) {
  if (usleep(500) != 0) abort();
}

/* Of varying length, or the loop could fall into step with the timer. */
NOINLINE static void short_work(void) {
  static unsigned seed = 1;
  spin(50000 + rand_r(&seed) % 700000);
}

/* This call restarts after a signal, so it is interrupted for each sample. */
NOINLINE static void wait_on_condition(void) {
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += 1;
  pthread_mutex_lock(&lock);
  if (pthread_cond_timedwait(&never, &lock, &until) == 0) abort();
}

static double timed(void (*function)(void)) {
  const double start = wall_seconds();
  function();
  return wall_seconds() - start;
}

int main(void) {
  pthread_t sleeper;
  pthread_create(&sleeper, NULL, sleep_forever, NULL);
  print_truth("one_long_sleep", timed(one_long_sleep));
  print_truth("wait_on_condition", timed(wait_on_condition));
  double asleep = 0;
  double working = 0;
  for (int i = 0; i < 1000; ++i) {
    asleep += timed(short_sleep);
    working += timed(short_work);
  }
  print_truth("short_sleep", asleep);
  print_truth("short_work", working);
  print_truth("sleep_forever", wall_seconds() - forever_since);
  return 0;
}
