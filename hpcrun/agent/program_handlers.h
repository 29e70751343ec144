// The program's signal handlers start through a trampoline of ours.
//
// A handler may run with our signal blocked, by its own mask or because it interrupts a held call.
// Its time would then go to other code, and if it left by longjmp, the thread would never be
// sampled again. The trampoline lets our signal in and jumps to the handler, leaving no frame. The
// program reads back its own handler, never the trampoline.
#pragma once

#include <csignal>

namespace culprit::agent {

// Lives around a call that sets the handler of one signal.
class HandlerChange {
 public:
  explicit HandlerChange(int signal);

  // What to give the kernel in place of `handler`.
  [[nodiscard]] sighandler_t for_kernel(sighandler_t handler, bool takes_info) const;

  // What to show the program in place of the handler that the kernel had before.
  [[nodiscard]] sighandler_t for_program(sighandler_t handler) const;

 private:
  int signal_;
  sighandler_t before_[2] = {};
};

}  // namespace culprit::agent
