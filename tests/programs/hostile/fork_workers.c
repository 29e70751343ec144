/* All the work happens in forked children, and the parent waits until it has
 * no child left. Each child needs its own sampling and its own output, and the
 * profiler must add no process that wait() can see. */
#include <sys/wait.h>
#include "hostile.h"

enum { WORKERS = 3 };

NOINLINE static void worker(int index, int out) {
  uint64_t sum = marked_work((uint64_t)index, 160000);
  CHECK(write(out, &sum, sizeof sum) == sizeof sum);
  exit(10 + index);
}

int main(void) {
  int channel[2];
  CHECK(pipe(channel) == 0);
  for (int i = 0; i < WORKERS; i++) {
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) worker(i, channel[1]);
  }
  close(channel[1]);

  /* The pipe reaches end of file only when nobody holds its write end. */
  uint64_t part, total = 0;
  ssize_t got;
  while ((got = read(channel[0], &part, sizeof part)) > 0) total += part;
  CHECK(got == 0);

  int status, reaped = 0, seen = 0;
  while (wait(&status) > 0) {
    CHECK(WIFEXITED(status));
    CHECK(WEXITSTATUS(status) >= 10 && WEXITSTATUS(status) < 10 + WORKERS);
    seen |= 1 << (WEXITSTATUS(status) - 10);
    reaped++;
  }
  CHECK(errno == ECHILD);
  CHECK(reaped == WORKERS && seen == (1 << WORKERS) - 1);
  report("fork_workers", total);
  return 0;
}
