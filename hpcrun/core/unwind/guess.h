// Leaving a frame that has no call frame information.
//
// A guess that goes wrong is worse than none: a frame pointer that belongs to an outer function
// skips callers, and a stale return address invents one, yet both paths reach the root. So the code
// must show that the function set the frame pointer (or that it did not), and the call before the
// return address must fit the function.
#pragma once

#include <optional>

#include "hpcrun/core/modules/module_table.h"
#include "hpcrun/core/unwind/checked_memory.h"
#include "hpcrun/core/unwind/registers.h"

namespace culprit::core {

// `interrupted` says that the frame has made no call, and may be anywhere in its function.
std::optional<FrameRegisters> step_by_guess(const FrameRegisters& callee, bool interrupted,
                                            Generation generation, CheckedMemory& memory);

}  // namespace culprit::core
