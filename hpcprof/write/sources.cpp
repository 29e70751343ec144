#include "hpcprof/write/sources.h"

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/messages.h"
#include "common/base/text.h"

namespace culprit::hpcprof {
namespace {

namespace fs = std::filesystem;

// Even generated sources are smaller.
constexpr std::uintmax_t kLargestSource = 64 << 20;

bool was_edited_since_build(const fs::path& source, const fs::path& binary) {
  // Packages date their files as they like.
  if (source.string().starts_with("/usr/")) return false;
  std::error_code no_source;
  std::error_code no_binary;
  const bool is_newer = last_write_time(source, no_source) > last_write_time(binary, no_binary);
  return is_newer && !no_source && !no_binary;
}

// Returns a warning, or nothing.
std::string copy_source(database::SourceFile& file, const measurement::Binary& binary,
                        const fs::path& folder) try {
  // A relative path counts from a build folder that nobody knows any more.
  const fs::path source = file.path;
  std::error_code missing;
  if (!source.is_absolute() || !is_regular_file(source, missing)) return {};
  if (file_size(source, missing) > kLargestSource) {
    return file.path + " is larger than 64 MiB; the database has no copy of it";
  }
  const std::string copy = "src" + file.path;
  create_file(folder / to_ascii(copy), read_file(source));
  file = {copy, true};
  if (!was_edited_since_build(source, binary.path)) return {};
  return source.string() + " is newer than " + binary.path + ", so its lines may have moved";
} catch (const InputError& error) {
  return std::string{error.what()} + "; the database has no copy of that source file";
}

}  // namespace

std::vector<std::string> copy_sources(std::span<database::SourceFile> files,
                                      std::span<const measurement::Binary* const> binaries,
                                      const fs::path& folder) {
  std::vector<std::string> warnings(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    warnings[i] = copy_source(files[i], *binaries[i], folder);
  }
  return abridged(warnings, "source file");
}

}  // namespace culprit::hpcprof
