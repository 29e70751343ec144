#include "hpcrun/agent/delivery.h"

#include <optional>
#include <utility>

#include "hpcrun/agent/actions.h"
#include "hpcrun/agent/fatal_signals.h"
#include "hpcrun/agent/process.h"
#include "hpcrun/agent/sample_signal.h"
#include "hpcrun/agent/signal_stack.h"
#include "hpcrun/core/unwind/restart.h"
#include "hpcrun/sources/sources.h"
#include "hpcrun/sources/timer/timers.h"

namespace culprit::agent {
namespace {

using namespace core;
using sources::our_mask;
using sources::our_signal;

using Handler = void (*)(int, siginfo_t*, void*);

// What `prepare` has decided. All signals stay blocked until it has been read.
struct Start {
  Handler handler;
  SignalMask mask;
  std::int64_t distance;  // of the frame's copy
};

thread_local Start next_start;
thread_local std::optional<SignalMask> mask_of_wait;
thread_local std::atomic<std::uint32_t> started = 0;

template <typename T>
T* moved(T* pointer, std::int64_t distance) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uint64_t>(pointer) + distance);
}

bool is_in_wait_with_mask(const ucontext_t& context) {
  return mask_of_wait && processor::was_woken_from_system_call(context);
}

// Whether that was all there is to do about an instance of our signal.
bool take_sample_signal(siginfo_t& info, ucontext_t& context) {
  if (halt_if_dying()) return true;
  const bool is_blocked = is_in_wait_with_mask(context)
                              ? (*mask_of_wait & our_mask()) != 0
                              : program_blocks_sample_signal(mask_in(context.uc_sigmask));
  const bool is_ours = sources::handle_signal(info, context) || is_reminder(info);
  if (is_ours && !is_blocked && take_kept_signal(info)) return false;  // goes on as the program's
  if (is_ours || is_blocked)
    on_private_stack([&] { processor::restart_interrupted_call(context, our_signal()); });
  if (!is_ours && is_blocked) keep_signal(info);
  return is_ours || is_blocked;
}

SignalMask mask_for_handler(int signal, const Action& action, const ucontext_t& context,
                            bool stays) {
  SignalMask mask = is_in_wait_with_mask(context) ? *mask_of_wait : mask_in(context.uc_sigmask);
  mask = (mask | action.mask) & ~our_mask();
  if ((action.flags & SA_NODEFER) == 0) mask |= mask_of(signal);
  // Another's alternate stack may have no room for a second signal.
  const bool is_cramped =
      stays && (action.flags & SA_ONSTACK) != 0 && has_foreign_signal_stack(context);
  return is_cramped ? mask | our_mask() : mask;
}

// Does what the kernel does when a frame does not fit.
void overflow(int signal, siginfo_t& info, ucontext_t& context) {
  if (signal == SIGSEGV) return die(info, context, true);
  siginfo_t fault{};
  fault.si_signo = SIGSEGV;
  fault.si_code = SI_KERNEL;
  mask_in(context.uc_sigmask) &= ~mask_of(SIGSEGV);
  send_to_this_thread(fault);
}

// Returns whether a handler of the program is to start. Another tool's handler may have called
// ours.
[[gnu::noinline]] bool prepare(int signal, siginfo_t* info, ucontext_t& context,
                               bool is_from_kernel) {
  if (signal == our_signal() && take_sample_signal(*info, context)) return false;
  const Action action = action_for_delivery(signal);
  if (!action.is_function()) {
    if (action.handler == SIG_DFL && kills_by_default(signal)) die(*info, context, is_from_kernel);
    return false;
  }
  const auto distance =
      is_from_kernel ? move_signal_frame(info, context, (action.flags & SA_ONSTACK) != 0) : 0;
  if (!distance) {
    overflow(signal, *info, context);
    return false;
  }
  // If the handler returns to abort, that restores the default action where we cannot see it.
  if (signal == SIGABRT && info->si_code == SI_TKILL) {
    end_measuring(record::Ending::Signal, SIGABRT);
    resume_measuring();
  }
  if (current_thread != nullptr) timer::interrupt_hold(*current_thread);
  next_start = {reinterpret_cast<Handler>(reinterpret_cast<void*>(action.handler)),
                mask_for_handler(signal, action, context, *distance == 0), *distance};
  mask_of_wait.reset();
  processor::let_call_fail(*moved(&context, *distance));
  started.store(started.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  return true;
}

[[gnu::noinline]] void set_mask(SignalMask mask) { change_signal_mask(SIG_SETMASK, mask); }

// A handler that takes one argument does not mind two more. This and `on_signal` must end in jumps,
// and Clang makes none where it guards the stack.
__attribute__((no_stack_protector)) void start_handler(int signal, siginfo_t* info, void* context,
                                                       Handler handler, SignalMask mask) {
  set_mask(mask);
  handler(signal, info, context);
}

}  // namespace

__attribute__((no_stack_protector)) void on_signal(int signal, siginfo_t* info, void* context) {
  const bool is_from_kernel =
      __builtin_dwarf_cfa() == processor::handlers_frame_address(info, context);
  if (!prepare(signal, info, *static_cast<ucontext_t*>(context), is_from_kernel)) return;
  const auto [handler, mask, distance] = next_start;
  if (distance == 0) return start_handler(signal, info, context, handler, mask);
  processor::enter_moved_frame(reinterpret_cast<void*>(start_handler), signal,
                               moved(info, distance), moved(context, distance),
                               reinterpret_cast<void*>(handler), mask, distance);
}

std::uint32_t handlers_started() { return started.load(std::memory_order_relaxed); }

void note_mask_of_wait(const sigset_t* mask) {
  mask_of_wait = mask != nullptr ? std::optional{mask_in(*mask)} : std::nullopt;
}

}  // namespace culprit::agent
