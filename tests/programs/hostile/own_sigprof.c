/* Profiles itself with SIGPROF and ITIMER_PROF, then resets every signal to its
 * default action and carries on. It must get its own ticks and no others, and
 * the reset must neither stop sampling nor let a sample kill the process. */
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include "hostile.h"

enum { TICK_US = 20000 };
static volatile sig_atomic_t ticks;

static void on_tick(int number) { ticks++; }

static void set_timer(long period_us) {
  struct itimerval timer = {{0, period_us}, {0, period_us}};
  CHECK(setitimer(ITIMER_PROF, &timer, NULL) == 0);
}

NOINLINE static uint64_t with_own_timer(void) {
  CHECK(signal(SIGPROF, on_tick) != SIG_ERR);
  clock_t start = clock();
  set_timer(TICK_US);
  uint64_t sum = marked_work(1, 200000);
  set_timer(0);
  double due = (double)(clock() - start) / CLOCKS_PER_SEC * 1e6 / TICK_US;
  CHECK(ticks >= due / 2 && ticks <= due * 2);
  return sum;
}

NOINLINE static uint64_t with_default_actions(uint64_t sum) {
  /* A few signals refuse the change, which is fine. */
  for (int number = 1; number <= SIGRTMAX; number++) signal(number, SIG_DFL);
  return marked_work(sum, 200000) + 1;
}

int main(void) {
  report("own_sigprof", with_default_actions(with_own_timer()));
  return 0;
}
