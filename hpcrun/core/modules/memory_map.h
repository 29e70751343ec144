// The kernel's list of this process's mappings, /proc/self/maps.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hpcrun/core/fixed_text.h"
#include "hpcrun/core/modules/image.h"

namespace culprit::core {

struct Mapping {
  Extent extent;
  bool executable = false;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string_view path;  // empty for anonymous memory; "[vdso]" and the like for the kernel's
};

// "7f00-7f80 r-xp 00026000 fe:00 1234    /usr/lib/libc.so.6"; the result refers to `line`.
std::optional<Mapping> parse_mapping(std::string_view line);

struct FoundMapping {
  Mapping mapping;               // its path refers to the caller's `path`
  std::uint64_t file_start = 0;  // where the first byte of the same file is mapped, or 0
};

// Reads the list as far as `address`. Needs 8 KiB of stack.
std::optional<FoundMapping> find_mapping(std::uint64_t address, PathText& path);

}  // namespace culprit::core
