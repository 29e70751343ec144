// The bytes of database format 4.0. Pointers are offsets from the start of the same file.
// Each record's size is its stride in the files that we write; a reader takes the stride from the
// header that points to the array, since later minor versions may append fields.
#pragma once

#include <cstdint>
#include <string_view>

namespace culprit::database::layout {

inline constexpr std::string_view kMagic = "HPCTOOLKIT";
inline constexpr std::uint8_t kMajorVersion = 4;
inline constexpr std::uint8_t kMinorVersion = 0;

// A file is kMagic, its tag, the two version bytes, one Section for each section, the body, and
// its footer.
struct FileKind {
  std::string_view name;
  std::string_view tag;
  std::string_view footer;
  std::size_t sections;
};

inline constexpr FileKind kMetaFile{"meta.db", "meta", "_meta.db", 8};
inline constexpr FileKind kProfileFile{"profile.db", "prof", "_prof.db", 2};
inline constexpr FileKind kContextFile{"cct.db", "ctxt", "__ctx.db", 1};
inline constexpr FileKind kTraceFile{"trace.db", "trce", "trace.db", 1};
inline constexpr std::size_t kSectionTableAt = 16;

struct Section {
  std::uint64_t size, start;
};

enum MetaSection {
  kGeneral,
  kIdNames,
  kMetrics,
  kContexts,
  kStrings,
  kModules,
  kFiles,
  kFunctions
};
enum ProfileSection { kProfiles, kIdTuples };

// The names of database::Scope's values, in their order, with the type of each.
struct ScopeName {
  std::string_view name;
  std::uint8_t type;
};
inline constexpr ScopeName kScopeNames[] = {
    {"point", 1}, {"function", 3}, {"lex_aware", 0}, {"execution", 2}};

// Padding is spelled out, so that no byte of a written record is left to chance.
#pragma pack(push, 1)

struct GeneralHeader {
  std::uint64_t title, description;
};

struct IdNamesHeader {
  std::uint64_t names;
  std::uint8_t count;
};

// Of modules, files and functions.
struct TableHeader {
  std::uint64_t array;
  std::uint32_t count;
  std::uint16_t stride;
};

// A module or a file.
struct PathRecord {
  static constexpr std::uint32_t kCopied = 1;
  std::uint32_t flags, padding;
  std::uint64_t path;
};

struct FunctionRecord {
  std::uint64_t name, module, offset, file;
  std::uint32_t line, flags;
};

struct MetricsHeader {
  std::uint64_t metrics;
  std::uint32_t count;
  std::uint8_t metric_stride, instance_stride, summary_stride, padding;
  std::uint64_t scopes;
  std::uint16_t scope_count;
  std::uint8_t scope_stride;
};

struct MetricRecord {
  std::uint64_t name, instances, summaries;
  std::uint16_t instance_count, summary_count;
  std::uint32_t padding;
};

struct ScopeRecord {
  std::uint64_t name;
  std::uint8_t type, bit, padding[6];
};

struct InstanceRecord {
  std::uint64_t scope;
  std::uint16_t id, padding[3];
};

struct SummaryRecord {
  std::uint64_t scope, formula;
  std::uint8_t combine, padding;
  std::uint16_t id;
  std::uint32_t more_padding;
};

struct ContextsHeader {
  std::uint64_t entries;
  std::uint16_t count;
  std::uint8_t stride;
};

struct EntryRecord {
  std::uint64_t children_bytes, children;
  std::uint32_t id;
  std::uint16_t type, padding;
  std::uint64_t name;
};

// Followed by `words` 8-byte words: a function; a file and a line; a module and an offset.
struct ContextRecord {
  static constexpr std::uint8_t kHasFunction = 1, kHasSource = 2, kHasAddress = 4;
  std::uint64_t children_bytes, children;
  std::uint32_t id;
  std::uint8_t flags, relation, lexical_type, words;
  std::uint16_t propagation, padding[3];
};

// Of the profiles in profile.db and the contexts in cct.db.
struct ArrayHeader {
  std::uint64_t array;
  std::uint32_t count;
  std::uint8_t stride;
};

struct ProfileRecord {
  static constexpr std::uint32_t kSummary = 1;
  std::uint64_t value_count, values;
  std::uint32_t index_count, padding;
  std::uint64_t index, identity;
  std::uint32_t flags, more_padding;
};

struct ProfileValue {
  std::uint16_t metric;
  double value;
};

struct ProfileIndexEntry {
  std::uint32_t context;
  std::uint64_t first_value;
};

// Followed by `count` IdentifierRecords.
struct IdTupleHeader {
  std::uint16_t count, padding[3];
};

struct IdentifierRecord {
  static constexpr std::uint16_t kPhysical = 1;
  std::uint8_t kind, padding;
  std::uint16_t flags;
  std::uint32_t logical_id;
  std::uint64_t physical_id;
};

struct ContextValuesRecord {
  std::uint64_t value_count, values;
  std::uint16_t index_count, padding[3];
  std::uint64_t index;
};

struct ContextValue {
  std::uint32_t profile;
  double value;
};

struct ContextIndexEntry {
  std::uint16_t metric;
  std::uint64_t first_value;
};

struct TracesHeader {
  std::uint64_t array;
  std::uint32_t count;
  std::uint8_t stride, padding[3];
  std::uint64_t earliest_ns, latest_ns;
};

struct TraceRecord {
  std::uint32_t profile, padding;
  std::uint64_t first, past_last;
};

struct TraceSampleRecord {
  std::uint64_t time_ns;
  std::uint32_t context;
};

#pragma pack(pop)

static_assert(sizeof(FunctionRecord) == 40 && sizeof(MetricsHeader) == 27);
static_assert(sizeof(MetricRecord) == 32 && sizeof(SummaryRecord) == 24);
static_assert(sizeof(ScopeRecord) == 16 && sizeof(InstanceRecord) == 16);
static_assert(sizeof(EntryRecord) == 32 && sizeof(ContextRecord) == 32);
static_assert(sizeof(ProfileRecord) == 48 && sizeof(IdentifierRecord) == 16);
static_assert(sizeof(ContextValuesRecord) == 32 && sizeof(TracesHeader) == 32);

}  // namespace culprit::database::layout
