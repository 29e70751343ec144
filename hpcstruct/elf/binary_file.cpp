#include "hpcstruct/elf/binary_file.h"

#include <sys/stat.h>

#include "common/base/bytes.h"
#include "common/record/checksum.h"

namespace culprit::hpcstruct {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDebugRoot = "/usr/lib/debug";

std::vector<fs::path> debug_candidates(const ElfFile& elf, const fs::path& path,
                                       const fs::path& debug_root) {
  std::vector<fs::path> candidates;
  if (elf.build_id.size() > 2) {
    candidates.push_back(debug_root / ".build-id" / elf.build_id.substr(0, 2) /
                         (elf.build_id.substr(2) + ".debug"));
  }
  std::error_code error;
  const fs::path folder = canonical(path, error).parent_path();
  if (!elf.debug_link.empty() && !error) {
    for (const fs::path& place : {folder, folder / ".debug", debug_root / folder.relative_path()}) {
      candidates.push_back(place / elf.debug_link);
    }
  }
  return candidates;
}

bool belongs_to(const ElfFile& debug, const ElfFile& elf) {
  if (!debug.has_dwarf() && debug.section(".symtab") == nullptr) return false;
  if (!elf.build_id.empty()) return debug.build_id == elf.build_id;
  return record::checksum(debug.bytes) == elf.debug_link_checksum;
}

void read_contents(BinaryFile& binary, std::string_view bytes) {
  try {
    binary.elf = parse_elf(bytes);
  } catch (const FormatError& error) {
    throw InputError("cannot analyse " + binary.identity.path + ": " + error.what());
  }
  if (!binary.elf.has_dwarf()) {
    binary.debug = find_debug_file(binary.elf, binary.identity.path, kDebugRoot);
  }
}

std::string difference(const measurement::Binary& then, const measurement::Binary& now) {
  if (then.build_id == now.build_id) return "its size or modification time differs";
  const auto shown = [](const std::string& id) { return id.empty() ? "none" : id.substr(0, 12); };
  return "its build id was " + shown(then.build_id) + " and is " + shown(now.build_id);
}

}  // namespace

std::optional<DebugFile> find_debug_file(const ElfFile& elf, const fs::path& path,
                                         const fs::path& debug_root) {
  for (const fs::path& candidate : debug_candidates(elf, path, debug_root)) {
    std::error_code error;
    if (!is_regular_file(candidate, error) || equivalent(candidate, path, error)) continue;
    try {
      DebugFile debug{.path = candidate, .mapping = std::make_unique<MappedFile>(candidate)};
      debug.elf = parse_elf(debug.mapping->bytes());
      if (belongs_to(debug.elf, elf)) return debug;
    } catch (const InputError&) {
      // Not a debug file after all; the next candidate may be.
    }
  }
  return std::nullopt;
}

std::uint64_t modified_ns(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return 0;
  return status.st_mtim.tv_sec * std::uint64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

bool same_binary(const measurement::Binary& a, const measurement::Binary& b) {
  return a.build_id.empty() ? a.key() == b.key() : a.build_id == b.build_id;
}

BinaryFile open_binary(const fs::path& path) {
  // Not within the braces: if that throws, GCC 12 destroys the nested aggregate twice.
  auto mapping = std::make_unique<MappedFile>(path);
  BinaryFile binary{.identity = {.path = path}, .mapping = std::move(mapping)};
  read_contents(binary, binary.mapping->bytes());
  binary.identity.build_id = binary.elf.build_id;
  if (binary.elf.build_id.empty()) {
    binary.identity.size = binary.elf.bytes.size();
    binary.identity.modified_ns = modified_ns(path);
  }
  return binary;
}

BinaryFile open_measured_binary(const measurement::Binary& measured) {
  if (!measured.image.empty()) {
    BinaryFile binary{
        .identity = {measured.path, measured.build_id, measured.size, measured.modified_ns}};
    read_contents(binary, measured.image);
    return binary;
  }
  std::error_code error;
  if (!fs::exists(measured.path, error) && !error) {
    throw InputError(measured.path + " has gone since the run");
  }
  BinaryFile binary = open_binary(measured.path);
  if (!same_binary(measured, binary.identity)) {
    throw InputError(measured.path + " has changed since the run (" +
                     difference(measured, binary.identity) + ")");
  }
  return binary;
}

}  // namespace culprit::hpcstruct
