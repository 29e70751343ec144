// From one frame's registers to its caller's, the slow and general way.
#pragma once

#include <optional>

#include "hpcrun/core/unwind/checked_memory.h"
#include "hpcrun/core/unwind/frame_rules.h"
#include "hpcrun/core/unwind/registers.h"

namespace culprit::core {

// Fails if the CFA or the return address cannot be had. Other registers are then merely unknown.
std::optional<Registers> step_by_rules(const FrameRules& rules, const Registers& callee,
                                       CheckedMemory& memory);

// For code without call frame information: tries the frame pointer and, for a frame that was
// `interrupted`, the top of the stack. Accepts only a return address that follows a call.
std::optional<FrameRegisters> step_by_guess(const FrameRegisters& callee, bool interrupted,
                                            CheckedMemory& memory);

}  // namespace culprit::core
