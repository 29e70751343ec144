#pragma once

#include <cstdint>

namespace culprit::core {

// An address in memory and the number of the module that held it then, in one word. Linux gives
// out addresses above 48 bits only to those who ask for them.
enum class Frame : std::uint64_t {};

inline constexpr std::uint64_t kAddressLimit = std::uint64_t{1} << 48;

constexpr Frame frame_at(std::uint32_t module, std::uint64_t address) {
  return Frame{module * kAddressLimit + address % kAddressLimit};
}
constexpr std::uint32_t module_of(Frame frame) {
  return static_cast<std::uint64_t>(frame) / kAddressLimit;
}
constexpr std::uint64_t address_of(Frame frame) {
  return static_cast<std::uint64_t>(frame) % kAddressLimit;
}

}  // namespace culprit::core
