#include "hpcrun/agent/signal_stack.h"

#include "hpcrun/agent/wrapper.h"

namespace culprit::agent {
namespace {

using namespace core;

constexpr stack_t kNoStack{.ss_flags = SS_DISABLE};

stack_t ours(const ThreadState& thread) {
  return {.ss_sp = reinterpret_cast<void*>(thread.private_stack().first),
          .ss_size = ThreadState::kPrivateStackBytes};
}

stack_t installed() {
  stack_t stack{};
  system_call(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

}  // namespace

void install_signal_stack(const ThreadState& thread) {
  const stack_t stack = ours(thread);
  if ((installed().ss_flags & SS_DISABLE) != 0) system_call(SYS_sigaltstack, &stack, nullptr);
}

void remove_signal_stack(const ThreadState& thread) {
  if (installed().ss_sp == ours(thread).ss_sp) system_call(SYS_sigaltstack, &kNoStack, nullptr);
}

CULPRIT_WRAPPER(int, sigaltstack, (const stack_t* wanted, stack_t* before)) {
  const int result = CULPRIT_NEXT(sigaltstack)(wanted, before);
  const ThreadState* thread = current_thread;
  if (result != 0 || thread == nullptr) return result;
  if (before != nullptr && before->ss_sp == ours(*thread).ss_sp) *before = kNoStack;
  if (wanted != nullptr) install_signal_stack(*thread);
  return 0;
}

}  // namespace culprit::agent
