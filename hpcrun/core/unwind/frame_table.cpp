#include "hpcrun/core/unwind/frame_table.h"

#include "hpcrun/core/unwind/cursor.h"

namespace culprit::core {
namespace {

// The address of the last FDE that starts at or before `address`, or 0.
std::uint64_t search_index(const Image& image, std::uint64_t address) {
  // Every linker writes the entries as pairs of 32-bit offsets from the index's start.
  constexpr std::uint8_t kUsualEncoding = 0x3b;
  struct Entry {
    std::int32_t code, description;
  };
  const std::uint64_t base = image.eh_frame_hdr;
  Cursor in{base, image.segment_around(base)};
  const auto version = in.fixed<std::uint8_t>();
  const auto frames_encoding = in.fixed<std::uint8_t>();
  const auto count_encoding = in.fixed<std::uint8_t>();
  const auto entry_encoding = in.fixed<std::uint8_t>();
  in.number(frames_encoding);
  std::uint64_t count = static_cast<std::uint32_t>(in.number(count_encoding));
  const Extent entries = in.take(count * sizeof(Entry));
  if (in.failed() || version != 1 || entry_encoding != kUsualEncoding) return 0;

  std::uint64_t found = 0;
  for (std::uint64_t first = 0; count > 0;) {
    const std::uint64_t middle = first + count / 2;
    const auto entry = Cursor{entries.first + middle * sizeof(Entry), entries}.fixed<Entry>();
    if (base + entry.code <= address) {
      found = base + entry.description;
      count -= middle + 1 - first;
      first = middle + 1;
    } else {
      count = middle - first;
    }
  }
  return found;
}

// The contents of the CIE or FDE at `position`, after its length.
Cursor open_record(const Image& image, std::uint64_t position) {
  Cursor in{position, image.segment_around(position)};
  std::uint64_t length = in.fixed<std::uint32_t>();
  if (length == UINT32_MAX) length = in.fixed<std::uint64_t>();
  return Cursor{in.take(length)};
}

void read_augmentation(Cursor letters, Cursor data, FrameDescription& description) {
  while (const char letter = letters.fixed<char>()) {
    if (letter == 'R') {
      description.pointer_encoding = data.fixed<std::uint8_t>();
    } else if (letter == 'P') {
      data.number(data.fixed<std::uint8_t>());
    } else if (letter == 'L') {
      data.fixed<std::uint8_t>();
    } else if (letter == 'S') {
      description.is_signal_frame = true;
    }
  }
}

// `augmented` tells whether the CIE's FDEs have augmentation data too.
bool read_cie(Cursor in, FrameDescription& description, bool& augmented) {
  if (in.fixed<std::uint32_t>() != 0) return false;
  const auto version = in.fixed<std::uint8_t>();
  Cursor letters = in;
  const char first_letter = letters.fixed<char>();
  augmented = first_letter == 'z';
  if ((version != 1 && version != 3) || (!augmented && first_letter != '\0')) return false;
  while (in.fixed<char>() != '\0') {
  }
  description.code_alignment = in.unsigned_leb();
  description.data_alignment = in.signed_leb();
  description.return_address_register = version == 1 ? in.fixed<std::uint8_t>() : in.unsigned_leb();
  if (augmented) read_augmentation(letters, Cursor{in.take(in.unsigned_leb())}, description);
  description.initial_instructions = in.rest();
  return !in.failed();
}

}  // namespace

std::optional<FrameDescription> find_frame_description(const Image& image, std::uint64_t address) {
  Cursor in = open_record(image, search_index(image, address));
  const std::uint64_t start = in.position();
  const std::uint64_t cie = start - in.fixed<std::uint32_t>();
  FrameDescription description;
  bool augmented = false;
  if (in.failed() || !read_cie(open_record(image, cie), description, augmented))
    return std::nullopt;
  description.code.first = in.pointer(description.pointer_encoding);
  description.code.past_last = description.code.first + in.number(description.pointer_encoding);
  if (augmented) in.take(in.unsigned_leb());
  description.instructions = in.rest();
  if (in.failed() || !description.code.contains(address)) return std::nullopt;
  return description;
}

}  // namespace culprit::core
