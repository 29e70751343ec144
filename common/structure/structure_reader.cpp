#include "common/base/bytes.h"
#include "common/base/files.h"
#include "common/record/checksum.h"
#include "common/structure/structure_file.h"

namespace culprit::structure {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw FormatError(otherwise);
}

std::uint64_t advance(ByteReader& in, std::uint64_t& position) {
  const std::uint64_t step = in.varint();
  require(step <= UINT64_MAX - position, "an address is too large");
  return position += step;
}

AddressRange take_range(ByteReader& in, std::uint64_t& position) {
  const AddressRange range{advance(in, position), advance(in, position)};
  require(range.first < range.past_last, "a range of addresses is empty");
  return range;
}

SourceLine take_source(ByteReader& in, std::size_t file_count) {
  const std::uint64_t file = in.varint();
  const std::uint64_t line = in.varint();
  require(file < file_count, "a line names a source file that is not listed");
  require(line <= UINT32_MAX, "a line number is too large");
  return {static_cast<std::uint32_t>(file), static_cast<std::uint32_t>(line)};
}

Scope take_scope(ByteReader& in, std::size_t file_count, std::uint64_t position, unsigned depth) {
  require(depth < kDeepestScope, "scopes are nested too deeply");
  Scope scope;
  scope.kind = in.fixed<ScopeKind>();
  require(scope.kind <= ScopeKind::Inlined, "a scope is of an unknown kind");
  require((scope.kind == ScopeKind::Function) == (depth == 0), "a scope is out of place");
  scope.name = in.sized();
  scope.source = take_source(in, file_count);
  scope.call_site = take_source(in, file_count);
  scope.entry = in.varint();
  for (auto left = in.varint(); left > 0; --left) scope.ranges.push_back(take_range(in, position));
  require(!scope.ranges.empty(), "a scope has no addresses");

  const std::uint64_t start = scope.ranges.front().first;
  position = start;
  for (auto left = in.varint(); left > 0; --left) {
    scope.lines.push_back({take_range(in, position), take_source(in, file_count)});
  }
  for (auto left = in.varint(); left > 0; --left) {
    scope.children.push_back(take_scope(in, file_count, start, depth + 1));
  }
  return scope;
}

Structure take_structure(ByteReader& in) {
  Structure structure{.files = {}};
  for (auto left = in.varint(); left > 0; --left) structure.files.emplace_back(in.sized());
  require(!structure.files.empty() && structure.files[0].empty(), "source file 0 must be empty");
  for (auto left = in.varint(); left > 0; --left) {
    structure.functions.push_back(take_scope(in, structure.files.size(), 0, 0));
  }
  return structure;
}

void check_header(std::string_view bytes) {
  require(bytes.starts_with(kStructureMagic), "it is not a structure file of Culprit");
  require(bytes.size() >= kStructureHeaderBytes, "it is cut short");
  ByteReader in{bytes.substr(kStructureMagic.size())};
  const auto version = in.fixed<std::uint32_t>();
  if (version != kStructureVersion) {
    throw FormatError("it has format version " + std::to_string(version) +
                      ", and this Culprit reads version " + std::to_string(kStructureVersion));
  }
  require(in.fixed<std::uint32_t>() == record::checksum(bytes.substr(kStructureHeaderBytes)),
          "it is damaged or cut short (wrong checksum)");
}

}  // namespace

StructureFile decode(std::string_view bytes) {
  check_header(bytes);
  ByteReader in = ByteReader{bytes}.at(kStructureHeaderBytes);
  StructureFile file;
  file.binary.path = in.sized();
  file.binary.build_id = in.sized();
  file.binary.size = in.varint();
  file.binary.modified_ns = in.varint();
  file.recipe = in.sized();
  file.whole = in.fixed<std::uint8_t>() != 0;
  std::uint64_t position = 0;
  for (auto left = in.varint(); left > 0; --left) file.unclaimed.push_back(advance(in, position));
  file.structure = take_structure(in);
  require(in.at_end(), "there are bytes after the last function");
  return file;
}

StructureFile read_structure_file(const std::filesystem::path& path) {
  try {
    return decode(read_file(path));
  } catch (const FormatError& error) {
    throw InputError("cannot use " + path.string() + ": " + error.what() +
                     "; run hpcstruct again to replace it");
  }
}

}  // namespace culprit::structure
