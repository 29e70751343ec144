// An ELF file as it lies in this process's memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace culprit::core {

struct Extent {
  std::uint64_t first = 0;
  std::uint64_t past_last = 0;

  [[nodiscard]] bool contains(std::uint64_t address) const {
    return address - first < past_last - first;
  }
  bool operator==(const Extent&) const = default;
};

struct Image {
  static constexpr std::size_t kMostSegments = 8;
  static constexpr std::size_t kLongestBuildId = 32;

  Extent extent;
  std::uint64_t bias = 0;          // address in memory minus address at link time
  std::uint64_t eh_frame_hdr = 0;  // 0 if it has no unwind tables
  // Readable segments. If there are more than fit, the one with the unwind tables is among them.
  Extent segments[kMostSegments] = {};
  char build_id[kLongestBuildId] = {};
  std::uint8_t build_id_size = 0;

  // Empty if no readable segment has the address.
  [[nodiscard]] Extent segment_around(std::uint64_t address) const;
  [[nodiscard]] std::string_view build_id_bytes() const { return {build_id, build_id_size}; }
};

// Describes the image whose ELF header lies at `header`. Every read is checked first.
std::optional<Image> read_image(std::uint64_t header, std::uint64_t bias);

// The bias of an image whose byte at `file_offset` is code and lies at `address`.
std::optional<std::uint64_t> bias_of(std::uint64_t header, std::uint64_t address,
                                     std::uint64_t file_offset);

// The length of the whole file, which for the vDSO is all in memory; 0 if it is not readable.
std::size_t file_size_of(std::uint64_t header);

}  // namespace culprit::core
