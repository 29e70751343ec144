// Samples arrive on an alternate signal stack, so that they need no room on the program's. A thread
// can have only one: while the program has one of its own that is large enough, that serves. Ours
// is hidden from it.
#pragma once

#include "hpcrun/core/thread_state.h"

namespace culprit::agent {

void install_signal_stack(const core::ThreadState& thread);
void remove_signal_stack(const core::ThreadState& thread);
bool is_on_programs_signal_stack(const core::ThreadState& thread);

}  // namespace culprit::agent
