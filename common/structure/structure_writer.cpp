#include "common/base/bytes.h"
#include "common/base/files.h"
#include "common/record/checksum.h"
#include "common/structure/structure_file.h"

namespace culprit::structure {
namespace {

void put_source(ByteWriter& out, SourceLine source) {
  out.varint(source.file);
  out.varint(source.line);
}

void put_range(ByteWriter& out, AddressRange range, std::uint64_t& position) {
  out.varint(range.first - position);
  out.varint(range.past_last - range.first);
  position = range.past_last;
}

void put_scope(ByteWriter& out, const Scope& scope, std::uint64_t position) {
  out.fixed(scope.kind);
  out.sized(scope.name);
  put_source(out, scope.source);
  put_source(out, scope.call_site);
  out.varint(scope.entry);
  out.varint(scope.ranges.size());
  for (const AddressRange& range : scope.ranges) put_range(out, range, position);

  const std::uint64_t start = scope.ranges.empty() ? 0 : scope.ranges.front().first;
  position = start;
  out.varint(scope.lines.size());
  for (const LineRange& line : scope.lines) {
    put_range(out, line.range, position);
    put_source(out, line.source);
  }
  out.varint(scope.children.size());
  for (const Scope& child : scope.children) put_scope(out, child, start);
}

void put_description(ByteWriter& out, const StructureFile& file) {
  out.sized(file.binary.path);
  out.sized(file.binary.build_id);
  out.varint(file.binary.size);
  out.varint(file.binary.modified_ns);
  out.sized(file.recipe);
  out.fixed<std::uint8_t>(file.whole ? 1 : 0);
  out.varint(file.unclaimed.size());
  std::uint64_t previous = 0;
  for (const std::uint64_t address : file.unclaimed) {
    out.varint(address - previous);
    previous = address;
  }
}

}  // namespace

std::string encode(const StructureFile& file) {
  ByteWriter out;
  out.append(kStructureMagic);
  out.fixed(kStructureVersion);
  const std::size_t checksum_position = out.size();
  out.fixed<std::uint32_t>(0);
  put_description(out, file);
  out.varint(file.structure.files.size());
  for (const std::string& path : file.structure.files) out.sized(path);
  out.varint(file.structure.functions.size());
  for (const Scope& function : file.structure.functions) put_scope(out, function, 0);
  out.patch(checksum_position,
            record::checksum(std::string_view{out.bytes()}.substr(kStructureHeaderBytes)));
  return out.bytes();
}

void refuse_to_overwrite(const std::filesystem::path& path, std::string_view signature) {
  std::error_code error;
  if (!exists(symlink_status(path, error))) return;
  if (is_regular_file(path, error) && read_file(path, signature.size()) == signature) return;
  throw InputError("will not overwrite " + path.string() +
                   ": it is not an earlier result of this kind; move it, or write elsewhere");
}

void write_structure_file(const std::filesystem::path& path, const StructureFile& file) {
  refuse_to_overwrite(path, kStructureMagic);
  replace_file(path, encode(file));
}

}  // namespace culprit::structure
