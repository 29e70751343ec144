#include "common/database/read/meta_reader.h"

#include "common/database/read/meta_tables.h"

namespace culprit::database {
namespace {

using namespace layout;

PointerTarget table_in(const File& file, MetaSection section, std::string_view noun) {
  const auto header = file.header<TableHeader>("the header of a table", section);
  return {.noun = noun, .start = header.array, .count = header.count, .stride = header.stride};
}

template <typename Record, typename Convert>
auto read_table(const File& file, const PointerTarget& table, Convert convert) {
  const std::string what = "the table of " + std::string{table.noun} + "s";
  const auto records = file.records<Record>(what, table.start, table.count, table.stride);
  std::vector<decltype(convert(Record{}))> items;
  items.reserve(records.size());
  for (std::uint64_t i = 0; i < records.size(); ++i) items.push_back(convert(records[i]));
  return items;
}

std::vector<std::string> read_id_kinds(const File& file, TextReader& text) {
  const auto header = file.header<IdNamesHeader>("the header of the id names", kIdNames);
  return read_table<std::uint64_t>(file,
                                   {"id name", header.names, header.count, sizeof(std::uint64_t)},
                                   [&](std::uint64_t name) { return text.at(name); });
}

}  // namespace

Metadata read_metadata(const File& file) {
  TextReader text{file};
  const CodeTables tables{.modules = table_in(file, kModules, "module"),
                          .files = table_in(file, kFiles, "source file"),
                          .functions = table_in(file, kFunctions, "function")};
  const auto to_module = [&](const PathRecord& record) { return text.at(record.path); };
  const auto to_file = [&](const PathRecord& record) {
    return SourceFile{text.at(record.path), (record.flags & PathRecord::kCopied) != 0};
  };
  const auto to_function = [&](const FunctionRecord& record) {
    return Function{.name = text.at(record.name),
                    .module = tables.modules.index_of(record.module, file),
                    .offset = record.offset,
                    .file = tables.files.index_of(record.file, file),
                    .line = record.line};
  };
  const auto general = file.header<GeneralHeader>("the general header", kGeneral);
  Metadata metadata;
  metadata.title = text.at(general.title);
  metadata.description = text.at(general.description);
  metadata.id_kinds = read_id_kinds(file, text);
  metadata.metrics = read_metrics(file, text);
  metadata.modules = read_table<PathRecord>(file, tables.modules, to_module);
  metadata.files = read_table<PathRecord>(file, tables.files, to_file);
  metadata.functions = read_table<FunctionRecord>(file, tables.functions, to_function);
  metadata.contexts = read_contexts(file, tables);
  return metadata;
}

}  // namespace culprit::database
