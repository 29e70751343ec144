// Unsigned LEB128: seven bits to a byte, the lowest first. Safe in a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>

namespace culprit::record {

inline constexpr std::size_t kLongestVarint = 10;

// Returns the position after the number.
inline char* put_varint(char* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

}  // namespace culprit::record
