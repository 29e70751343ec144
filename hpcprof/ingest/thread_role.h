#pragma once

#include "common/measurement/log.h"

namespace culprit::hpcprof {

// Whether a thread is a runtime's helper, such as MPI's progress thread or an unused pool, whose
// time would only dilute the program's. It never ran the program's own code, and either a known
// runtime started it or it slept all its life.
bool is_runtime_thread(const measurement::Log& log, const measurement::Thread& thread);

}  // namespace culprit::hpcprof
