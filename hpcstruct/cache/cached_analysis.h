// Analysis that starts from what a cache already knows, and adds to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/structure/structure_file.h"
#include "hpcstruct/elf/binary_file.h"

namespace culprit::hpcstruct {

// Those of `addresses` of which `file` says nothing.
std::vector<std::uint64_t> unanswered(const structure::StructureFile& file,
                                      std::span<const std::uint64_t> addresses);

// At least the functions that hold `addresses`, or all if that is none. A result with warnings is
// not cached, so that they are given on every run.
structure::StructureFile analyse_with_cache(const BinaryFile& binary,
                                            std::optional<std::span<const std::uint64_t>> addresses,
                                            const std::optional<std::filesystem::path>& cache,
                                            unsigned jobs, std::vector<std::string>& warnings);

// What all of `files` know. They describe the same binary, and the earlier are preferred.
structure::StructureFile unite(std::vector<structure::StructureFile> files);

}  // namespace culprit::hpcstruct
