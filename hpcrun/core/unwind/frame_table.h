// Finds the description of a function's frames in .eh_frame, through the sorted index
// .eh_frame_hdr. Both are specified in the Linux Standard Base, "Exception Frames".
#pragma once

#include <cstdint>
#include <optional>

#include "hpcrun/core/modules/image.h"

namespace culprit::core {

// An FDE together with what its CIE says.
struct FrameDescription {
  Extent code;
  Extent initial_instructions;
  Extent instructions;
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uint64_t return_address_register = 0;
  std::uint8_t pointer_encoding = 0;
  bool is_signal_frame = false;
};

std::optional<FrameDescription> find_frame_description(const Image& image, std::uint64_t address);

}  // namespace culprit::core
