// Keeps the sample signal ours, whatever the program does to its handlers and masks, and lets the
// program believe that it had its way: it reads back what it set, and its handler gets the
// instances of the signal that are not from our timers.
#pragma once

#include <csignal>

namespace culprit::agent {

// Without it, no timer may be started: its signal would kill the program.
bool take_sample_signal();

// Unblocks the signal on a new thread, of which the program believes what is said.
void admit_sample_signal(bool program_blocks_it);
bool program_blocks_sample_signal();

// A copy of `set` in `copy`, with our signal put in or taken out. Null, or any set in a process
// that is not measured, is returned as it is.
const sigset_t* with_sample_signal(const sigset_t* set, bool included, sigset_t& copy);

}  // namespace culprit::agent
