/* Switches rapidly among ucontext fibers whose stacks sit between guard pages.
 * The unwinder must cope with a stack that is not the thread's and with samples
 * taken in mid-switch; a complete call path here ends at fiber_main. */
#include <sys/mman.h>
#include <ucontext.h>
#include "hostile.h"

enum { FIBERS = 16, TURNS = 10000, STACK = 64 * 1024, GUARD = 64 * 1024 };
static ucontext_t scheduler, fibers[FIBERS];
static uint64_t total;
static int finished;

NOINLINE static void fiber_main(int index) {
  uint64_t sum = (uint64_t)index;
  for (int turn = 0; turn < TURNS; turn++) {
    sum = marked_work(sum, 2);
    CHECK(swapcontext(&fibers[index], &scheduler) == 0);
  }
  total += sum;
  finished++;
}

NOINLINE static void create_fiber(int index) {
  char* area = mmap(NULL, STACK + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(area != MAP_FAILED);
  CHECK(mprotect(area + GUARD, STACK, PROT_READ | PROT_WRITE) == 0);
  memset(area + GUARD, 0x5a, STACK); /* a pooled stack is not full of zeros */
  CHECK(getcontext(&fibers[index]) == 0);
  fibers[index].uc_stack = (stack_t){.ss_sp = area + GUARD, .ss_size = STACK};
  fibers[index].uc_link = &scheduler;
  makecontext(&fibers[index], (void (*)(void))fiber_main, 1, index);
}

NOINLINE static void resume(int index) { CHECK(swapcontext(&scheduler, &fibers[index]) == 0); }

int main(void) {
  for (int i = 0; i < FIBERS; i++) create_fiber(i);
  for (int turn = 0; turn <= TURNS; turn++)
    for (int i = 0; i < FIBERS; i++) resume(i);
  CHECK(finished == FIBERS);
  report("fibers", total);
  return 0;
}
