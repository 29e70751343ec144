// The contents of a performance database in HPCToolkit's format 4.0, as plain data. Both the
// reader and the writer use these types. Text is as the user's program had it; it is escaped to
// ASCII (`to_ascii`) only in the file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace culprit::database {

// An index into one of Metadata's tables that points nowhere.
inline constexpr std::uint32_t kNone = UINT32_MAX;

// The function below an entry point that holds the helper threads of runtimes, such as MPI's
// progress threads. Reports keep its cost out of all shares.
inline constexpr std::string_view kRuntimeThreadName = "<runtime thread>";

struct SourceFile {
  std::string path;     // for a copy "src" followed by the original path; "[libm.so.6]" if unknown
  bool copied = false;  // the copy lies at `to_ascii(path)` in the database
};

struct Function {
  std::string name;
  std::uint32_t module = kNone;
  std::uint64_t offset = 0;
  std::uint32_t file = kNone;
  std::uint32_t line = 0;
};

enum class ContextKind : std::uint8_t { Function, Loop, Line, Instruction, Entry, Root };
enum class Relation : std::uint8_t { Lexical, Call, Inlined };
enum class EntryType : std::uint16_t { Unknown, MainThread, ApplicationThread };

struct Context {
  std::uint32_t id = 0;          // the key of its values and trace samples
  std::uint32_t parent = kNone;  // an index into Metadata::contexts
  ContextKind kind = ContextKind::Root;
  Relation relation = Relation::Call;
  EntryType entry_type = EntryType::Unknown;  // for an entry point
  std::uint32_t function = kNone;
  std::uint32_t file = kNone;
  std::uint32_t line = 0;
  std::uint32_t module = kNone;
  std::uint64_t offset = 0;
};

// Which descendants' measurements a context's value includes.
enum class Scope : std::uint8_t {
  Point,      // none
  Function,   // those within the same function: the exclusive cost
  LexAware,   // as Function, but a loop leaves out the loops inside it
  Execution,  // all: the inclusive cost
};

enum class Combine : std::uint8_t { Sum, Min, Max };

// The id under which measured profiles store one scope of a metric.
struct Instance {
  Scope scope = Scope::Point;
  std::uint16_t id = 0;
};

// The id under which the summary profile stores a statistic over the measured profiles.
struct Summary {
  Scope scope = Scope::Point;
  std::string formula;  // applied to each profile's value, "$$", before they are combined
  Combine combine = Combine::Sum;
  std::uint16_t id = 0;
};

struct Metric {
  std::string name;  // with its unit: "CPUTIME (sec)"
  std::vector<Instance> instances;
  std::vector<Summary> summaries;
};

struct Metadata {
  std::string title;
  std::string description;            // Markdown
  std::vector<std::string> id_kinds;  // "NODE", "RANK", "THREAD"...
  std::vector<Metric> metrics;
  std::vector<std::string> modules;  // paths of binaries
  std::vector<SourceFile> files;
  std::vector<Function> functions;
  std::vector<Context> contexts;  // the root (id 0) first, and each parent before its children
};

// One part of a profile's identity, which runs from coarse to fine.
struct Identifier {
  std::uint8_t kind = 0;  // an index into Metadata::id_kinds
  bool physical = false;
  std::uint32_t logical_id = 0;
  std::uint64_t physical_id = 0;
};

// One value of a profile. A profile's values ascend by context id, then by metric id.
struct Value {
  std::uint32_t context = 0;
  std::uint16_t metric = 0;
  double value = 0;
};

// Holds until the next sample. Context 0 means idle.
struct TraceSample {
  std::uint64_t time_ns = 0;  // since the Unix epoch
  std::uint32_t context = 0;
};

constexpr std::string_view name_of(EntryType type) {
  if (type == EntryType::MainThread) return "main thread";
  return type == EntryType::ApplicationThread ? "application thread" : "unknown entry";
}

}  // namespace culprit::database
