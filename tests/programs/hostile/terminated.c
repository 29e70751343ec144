/* Dies of SIGTERM, like a job that reaches its time limit, while another thread
 * is busy in malloc. The samples taken so far must survive, and the process
 * must still die promptly and of that signal. */
#include <pthread.h>
#include <signal.h>
#include "hostile.h"

static void* allocate_forever(void* arg) {
  for (;;) {
    void* volatile block = malloc(5000);
    free(block);
  }
  return NULL;
}

int main(void) {
  uint64_t sum = marked_work(1, 330000);

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, allocate_forever, NULL) == 0);
  report("terminated", marked_work(sum, 40000));
  /* NOLINTNEXTLINE(bugprone-bad-signal-to-kill-thread): ending the process is the point */
  CHECK(pthread_kill(thread, SIGTERM) == 0);
  for (;;) pause();
}
