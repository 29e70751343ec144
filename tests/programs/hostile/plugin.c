/* A loadable module with its own marked_work and some thread-local storage.
 * ENTRY names its entry point and FRAME sets the size of that stack frame. */
#include "hostile.h"

static _Thread_local volatile long calls;

uint64_t ENTRY(uint64_t seed, long units) {
  volatile char frame[FRAME];
  memset((char*)frame, 1, FRAME);
  calls++;
  uint64_t sum = marked_work(seed, units);
  return sum + frame[seed % FRAME];
}
