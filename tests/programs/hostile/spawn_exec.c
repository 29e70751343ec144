/* Starts programs with vfork, posix_spawn, system and popen, survives a failed
 * exec, then replaces itself several times. No timer or pending signal may
 * reach a new image, and every image must keep the samples it took. */
#include <spawn.h>
#include <sys/wait.h>
#include "hostile.h"

enum { GENERATIONS = 8 };
static char self[4096];

static void expect_exit(pid_t pid, int code) {
  int status;
  CHECK(pid > 0 && waitpid(pid, &status, 0) == pid);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == code);
}

NOINLINE static void start_children(void) {
  char* args[] = {self, "child", NULL};
  pid_t pid = vfork();
  if (pid == 0) {
    execv(self, args);
    _exit(127);
  }
  expect_exit(pid, 4);
  CHECK(posix_spawn(&pid, self, NULL, NULL, args, environ) == 0);
  expect_exit(pid, 4);

  int status = system("exit 3");
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 3);

  char text[64] = "";
  FILE* shell = popen("echo hello 2>&1", "r");
  CHECK(shell && fread(text, 1, sizeof text - 1, shell) == 6);
  CHECK(pclose(shell) == 0 && strcmp(text, "hello\n") == 0);

  CHECK(execv("", args) == -1 && errno == ENOENT);
}

int main(int argc, char** argv) {
  if (argc == 2) return marked_work(1, 5000) ? 4 : 1;
  CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
  int generation = argc == 3 ? atoi(argv[1]) : 0;
  uint64_t sum = argc == 3 ? strtoull(argv[2], NULL, 16) : 0;

  if (generation == 0) start_children();
  sum = marked_work(sum, 45000);
  if (++generation == GENERATIONS) {
    report("spawn_exec", sum);
    return 0;
  }
  char next[16], carried[24];
  snprintf(next, sizeof next, "%d", generation);
  snprintf(carried, sizeof carried, "%" PRIx64, sum);
  CHECK(execl(self, self, next, carried, (char*)NULL) != -1);
}
