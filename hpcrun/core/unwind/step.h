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

}  // namespace culprit::core
