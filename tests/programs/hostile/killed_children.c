/* One child is killed at birth, one in mid-computation, and one crashes. Each
 * must die of the right signal, and the empty or cut-off measurements that they
 * leave must not keep the parent's samples out of the profile. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include "hostile.h"

NOINLINE static void compute_until_killed(void) {
  alarm(20); /* in case the parent dies first */
  for (volatile uint64_t x = 0;;) x = marked_work(x, 100);
}

NOINLINE static void crash(void) {
  volatile uint64_t* forbidden =
      mmap(NULL, sizeof *forbidden, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(forbidden != MAP_FAILED);
  *forbidden = marked_work(1, 60000);
}

static pid_t start(void (*body)(void)) {
  pid_t pid = fork();
  CHECK(pid >= 0);
  if (pid > 0) return pid;
  body();
  _exit(0);
}

static void expect_death(pid_t pid, int number) {
  int status;
  CHECK(waitpid(pid, &status, 0) == pid);
  CHECK(WIFSIGNALED(status) && WTERMSIG(status) == number);
}

static void kill_child(pid_t pid) {
  CHECK(kill(pid, SIGKILL) == 0);
  expect_death(pid, SIGKILL);
}

int main(void) {
  CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
  kill_child(start(compute_until_killed));

  pid_t busy = start(compute_until_killed);
  uint64_t sum = marked_work(1, 120000);
  kill_child(busy);

  expect_death(start(crash), SIGSEGV);
  report("killed_children", marked_work(sum, 120000));
  return 0;
}
