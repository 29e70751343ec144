#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace culprit::core {

// Text built without allocation. What does not fit is cut off, and `overflowed` says so.
template <std::size_t kCapacity>
class FixedText {
 public:
  FixedText& operator<<(std::string_view text) {
    const std::size_t count = std::min(text.size(), kCapacity - size_);
    overflowed_ |= count < text.size();
    std::copy_n(text.data(), count, bytes_ + size_);
    size_ += count;
    bytes_[size_] = '\0';
    return *this;
  }

  FixedText& operator<<(std::uint64_t number) {
    char digits[20];
    char* first = std::end(digits);
    do {
      *--first = static_cast<char>('0' + number % 10);
    } while ((number /= 10) != 0);
    return *this << std::string_view{first, static_cast<std::size_t>(std::end(digits) - first)};
  }

  FixedText& clear() {
    size_ = 0;
    overflowed_ = false;
    return *this << "";
  }

  [[nodiscard]] std::string_view view() const { return {bytes_, size_}; }
  [[nodiscard]] const char* c_str() const { return bytes_; }
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  char bytes_[kCapacity + 1] = {};
  std::size_t size_ = 0;
  bool overflowed_ = false;
};

using PathText = FixedText<4095>;

}  // namespace culprit::core
