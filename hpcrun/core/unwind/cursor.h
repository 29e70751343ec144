#pragma once

#include <cstdint>
#include <cstring>

#include "hpcrun/core/modules/image.h"

namespace culprit::core {

// Reads DWARF's numbers from a readable stretch of memory. A read past its end gives 0 and makes
// the cursor fail for good, so a run of reads needs one check after it.
class Cursor {
 public:
  Cursor(std::uint64_t position, Extent bounds)
      : position_{position}, bounds_{bounds}, failed_{!bounds.contains(position)} {}
  explicit Cursor(Extent bounds) : position_{bounds.first}, bounds_{bounds} {}

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] bool has_more() const { return !failed_ && position_ < bounds_.past_last; }
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] Extent rest() const {
    return failed_ ? Extent{} : Extent{position_, bounds_.past_last};
  }
  void fail() { failed_ = true; }

  // Steps over `size` bytes and returns them; empty on failure.
  Extent take(std::uint64_t size) {
    if (failed_ || size > bounds_.past_last - position_) {
      failed_ = true;
      return {};
    }
    position_ += size;
    return {position_ - size, position_};
  }

  void jump(std::int64_t distance) {
    position_ += distance;
    failed_ |= position_ < bounds_.first || position_ > bounds_.past_last;
  }

  template <typename T>
  T fixed() {
    T value{};
    const Extent bytes = take(sizeof value);
    if (!failed_) std::memcpy(&value, reinterpret_cast<const void*>(bytes.first), sizeof value);
    return value;
  }

  std::uint64_t unsigned_leb() { return leb(false); }
  std::int64_t signed_leb() { return static_cast<std::int64_t>(leb(true)); }

  // A pointer in one of the DW_EH_PE encodings that linkers produce. For an indirect one this is
  // where the pointer lies.
  std::uint64_t pointer(std::uint8_t encoding) {
    constexpr unsigned kAbsolute = 0x00;
    constexpr unsigned kRelativeToItself = 0x10;
    const std::uint64_t itself = position_;
    const std::uint64_t value = number(encoding);
    if ((encoding & 0x70) == kRelativeToItself) return itself + value;
    failed_ |= (encoding & 0x70) != kAbsolute;
    return value;
  }

  // A number in the format of a DW_EH_PE encoding.
  std::uint64_t number(std::uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x0:
      case 0x4:
      case 0xc:
        return fixed<std::uint64_t>();
      case 0x1:
        return unsigned_leb();
      case 0x2:
        return fixed<std::uint16_t>();
      case 0x3:
        return fixed<std::uint32_t>();
      case 0x9:
        return signed_leb();
      case 0xa:
        return fixed<std::int16_t>();
      case 0xb:
        return fixed<std::int32_t>();
      default:
        failed_ = true;
        return 0;
    }
  }

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte >= 0x80) continue;
      const bool negative = is_signed && (byte & 0x40) != 0 && shift + 7 < 64;
      return negative ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    failed_ = true;
    return 0;
  }

  std::uint64_t position_;
  Extent bounds_;
  bool failed_ = false;
};

}  // namespace culprit::core
