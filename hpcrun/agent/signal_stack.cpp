#include "hpcrun/agent/signal_stack.h"

#include <sys/auxv.h>

#include <algorithm>
#include <cerrno>

#include "hpcrun/agent/wrapper.h"

namespace culprit::agent {
namespace {

using namespace core;

constexpr stack_t kNoStack{.ss_flags = SS_DISABLE};

// What the program believes, while ours is installed.
thread_local stack_t programs_stack = kNoStack;

stack_t ours(const ThreadState& thread) {
  return {.ss_sp = reinterpret_cast<void*>(thread.private_stack().first),
          .ss_size = ThreadState::kPrivateStackBytes};
}

stack_t installed() {
  stack_t stack{};
  system_call(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

// The kernel accepts stacks that are too small for the registers of today's processors.
bool has_room_for_sample(const stack_t& stack) {
  constexpr unsigned long kLeastSignalStack = 51;  // AT_MINSIGSTKSZ, which older headers lack
  constexpr std::size_t kWithAvx512 = 3584;
  constexpr std::size_t kForHandler = 512;  // until it has moved to the private stack
  return stack.ss_size >= std::max(getauxval(kLeastSignalStack), kWithAvx512) + kForHandler;
}

}  // namespace

void install_signal_stack(const ThreadState& thread) {
  const stack_t theirs = installed();
  if (has_room_for_sample(theirs)) return;
  programs_stack = theirs;
  const stack_t stack = ours(thread);
  system_call(SYS_sigaltstack, &stack, nullptr);
}

void remove_signal_stack(const ThreadState& thread) {
  if (installed().ss_sp == ours(thread).ss_sp) system_call(SYS_sigaltstack, &kNoStack, nullptr);
}

bool is_on_programs_signal_stack(const ThreadState& thread) {
  const std::uint64_t here = processor::this_frame().sp;
  return !thread.private_stack().contains(here) && (installed().ss_flags & SS_ONSTACK) != 0;
}

CULPRIT_WRAPPER(int, sigaltstack, (const stack_t* wanted, stack_t* before)) {
  const SignalsBlocked blocked;
  const int result = CULPRIT_NEXT(sigaltstack)(wanted, before);
  const ThreadState* thread = current_thread;
  if (result != 0 || thread == nullptr) return result;
  if (before != nullptr && before->ss_sp == ours(*thread).ss_sp) *before = programs_stack;
  const int programs_errno = errno;
  if (wanted != nullptr) install_signal_stack(*thread);
  errno = programs_errno;
  return 0;
}

}  // namespace culprit::agent
