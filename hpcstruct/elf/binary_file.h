// A binary that is open for analysis, with its separate debug file if it has one.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "common/base/files.h"
#include "common/measurement/binary.h"
#include "hpcstruct/elf/elf_file.h"

namespace culprit::hpcstruct {

struct DebugFile {
  std::filesystem::path path;
  std::unique_ptr<MappedFile> mapping;
  ElfFile elf;
};

struct BinaryFile {
  measurement::Binary identity;         // without the image
  std::unique_ptr<MappedFile> mapping;  // null for an image
  ElfFile elf;
  std::optional<DebugFile> debug;

  [[nodiscard]] const ElfFile& elf_with_dwarf() const { return debug ? debug->elf : elf; }
};

// These two throw InputError, which names the file and the cause but no next step.
BinaryFile open_binary(const std::filesystem::path& path);
// Refuses a file that is not the one that ran. An image must outlive the result.
BinaryFile open_measured_binary(const measurement::Binary& measured);

// Whether the two are the same code. With a build id, the place of the file does not matter.
bool same_binary(const measurement::Binary& a, const measurement::Binary& b);

// Nanoseconds since 1970; 0 if the file has gone.
std::uint64_t modified_ns(const std::filesystem::path& path);

// Looks where GDB does, on this machine only: by build id under `debug_root`, then by
// .gnu_debuglink. A file that belongs to another build is passed over.
std::optional<DebugFile> find_debug_file(const ElfFile& elf, const std::filesystem::path& path,
                                         const std::filesystem::path& debug_root);

}  // namespace culprit::hpcstruct
