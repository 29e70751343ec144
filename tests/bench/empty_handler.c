/* The floor under every sampler that uses signals: preloaded, it has a timer interrupt the program
 * EMPTY_HANDLER_HZ times a second, and does nothing. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void do_nothing(int signal) { (void)signal; }

__attribute__((constructor)) static void start(void) {
  const char* rate = getenv("EMPTY_HANDLER_HZ");
  const struct timespec period = {0, 1000000000 / (rate != NULL ? atol(rate) : 200)};
  struct sigevent notice = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMAX};
  timer_t timer;
  if (sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
                NULL) != 0 ||
      timer_create(CLOCK_MONOTONIC, &notice, &timer) != 0 ||
      timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) != 0) {
    abort();
  }
}
