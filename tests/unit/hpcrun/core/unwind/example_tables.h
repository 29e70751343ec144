// Unwind tables made by hand, for one imaginary function.
#pragma once

#include <dwarf.h>

#include <string>

#include "common/base/bytes.h"
#include "hpcrun/core/modules/image.h"

namespace culprit::example {

// The function is 256 bytes long, and lies this far after the start of the tables.
inline constexpr std::int32_t kFunctionAt = 0x10000;

inline std::string bytes(std::initializer_list<int> values) {
  return {values.begin(), values.end()};
}

// An .eh_frame_hdr and an .eh_frame, as GCC makes them for x86-64.
inline std::string unwind_tables(const std::string& instructions) {
  constexpr std::int32_t kCieAt = 20;
  const std::string cie = bytes({0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, DW_CFA_def_cfa,
                                 7, 8, DW_CFA_offset | 16, 1});
  const auto fde_at = static_cast<std::int32_t>(kCieAt + 4 + cie.size());
  ByteWriter out;
  const auto words = [&](std::initializer_list<std::int32_t> values) {
    for (const std::int32_t value : values) out.fixed(value);
  };
  out.append(bytes({1, 0x1b, 0x03, 0x3b}));
  words({kCieAt - 4, 1, kFunctionAt, fde_at, static_cast<std::int32_t>(cie.size())});
  out.append(cie);
  words({static_cast<std::int32_t>(13 + instructions.size()), fde_at + 4 - kCieAt,
         kFunctionAt - (fde_at + 8), 256});
  return out.bytes() + '\0' + instructions;
}

inline core::Extent extent_of(std::string_view bytes) {
  const auto first = reinterpret_cast<std::uint64_t>(bytes.data());
  return {first, first + bytes.size()};
}

inline core::Image image_of(std::string_view tables) {
  return {.eh_frame_hdr = extent_of(tables).first, .segments = {extent_of(tables)}};
}

}  // namespace culprit::example
