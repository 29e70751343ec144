// DWARF expressions (DWARF 5, section 2.5), as far as call frame information may use them: for PLT
// stubs, signal frames and realigned stacks.
#pragma once

#include <cstdint>
#include <optional>

#include "hpcrun/core/unwind/checked_memory.h"
#include "hpcrun/core/unwind/registers.h"

namespace culprit::core {

// `first` is pushed before the expression runs. Fails if the expression is malformed, or needs a
// register that is not known or memory that cannot be read.
std::optional<std::uint64_t> evaluate(Extent expression, std::optional<std::uint64_t> first,
                                      const Registers& registers, CheckedMemory& memory);

}  // namespace culprit::core
