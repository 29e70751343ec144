#include "hpcrun/agent/program_handlers.h"

#include <atomic>

#include "hpcrun/agent/process.h"
#include "hpcrun/agent/signal_stack.h"
#include "hpcrun/sources/timer/timers.h"

namespace culprit::agent {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

// By whether they take a siginfo_t, so that a signal in flight never meets the wrong kind.
std::atomic<sighandler_t> handlers[2][NSIG];

template <typename To, typename From>
To as(From function) {
  return reinterpret_cast<To>(reinterpret_cast<void*>(function));
}

[[gnu::noinline]] void admit_samples() {
  core::ThreadState* thread = core::current_thread;
  if (thread == nullptr) return;
  timer::interrupt_hold(*thread);
  // The program's own alternate stack may have no room for a second signal.
  const int how = is_on_programs_signal_stack(*thread) ? SIG_BLOCK : SIG_UNBLOCK;
  core::change_signal_mask(how, core::mask_of(timer::kSignal));
}

template <int kTakesInfo>
void trampoline(int signal, siginfo_t* info, void* context) {
  admit_samples();
  as<Handler>(handlers[kTakesInfo][signal].load())(signal, info, context);
}

sighandler_t trampoline_for(bool takes_info) {
  return as<sighandler_t>(takes_info ? Handler{trampoline<1>} : Handler{trampoline<0>});
}

}  // namespace

HandlerChange::HandlerChange(int signal) : signal_{signal > 0 && signal < NSIG ? signal : 0} {
  for (const int kind : {0, 1}) before_[kind] = handlers[kind][signal_];
}

sighandler_t HandlerChange::for_kernel(sighandler_t handler, bool takes_info) const {
  const bool is_function = handler != SIG_DFL && handler != SIG_IGN && handler != SIG_ERR &&
                           handler != SIG_HOLD && for_program(handler) == handler;
  // The child of a vfork must leave its parent's table alone.
  if (signal_ == 0 || !is_function || !is_measured()) return handler;
  handlers[takes_info ? 1 : 0][signal_] = handler;
  return trampoline_for(takes_info);
}

sighandler_t HandlerChange::for_program(sighandler_t handler) const {
  if (handler == trampoline_for(false)) return before_[0];
  return handler == trampoline_for(true) ? before_[1] : handler;
}

}  // namespace culprit::agent
