#pragma once

#include <filesystem>
#include <span>

#include "common/database/metadata.h"
#include "common/measurement/binary.h"

namespace culprit::hpcprof {

// Copies the source files that can be found into the database's `folder`, and makes `files` name
// the copies. `binaries[i]` was compiled from `files[i]`. Returns warnings.
std::vector<std::string> copy_sources(std::span<database::SourceFile> files,
                                      std::span<const measurement::Binary* const> binaries,
                                      const std::filesystem::path& folder);

}  // namespace culprit::hpcprof
