// The static structure of a binary: functions, and the loops, inlined calls and lines in them.
// Addresses are the binary's own (link-time) ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace culprit::structure {

struct AddressRange {
  std::uint64_t first = 0;
  std::uint64_t past_last = 0;
  bool operator==(const AddressRange&) const = default;
};

// `file` indexes Structure::files. File 0 and line 0 each mean "unknown".
struct SourceLine {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  bool operator==(const SourceLine&) const = default;
};

struct LineRange {
  AddressRange range;
  SourceLine source;
  bool operator==(const LineRange&) const = default;
};

enum class ScopeKind : std::uint8_t { Function, Loop, Inlined };

struct Scope {
  ScopeKind kind = ScopeKind::Function;
  std::string name;         // demangled; empty for a loop, and for a function that has no symbol
  SourceLine source;        // where the function is defined, or the loop's statement stands
  SourceLine call_site;     // for inlined code: the call that it replaces
  std::uint64_t entry = 0;  // a function's entry, a loop's header
  std::vector<AddressRange> ranges;  // ascending and disjoint; they include the children's
  std::vector<LineRange> lines;      // ascending; the code that lies in no child
  std::vector<Scope> children;
  bool operator==(const Scope&) const = default;
};

struct Structure {
  std::vector<std::string> files{""};  // source paths, absolute where the binary says so
  std::vector<Scope> functions;        // ascending by entry; no two share an address
  bool operator==(const Structure&) const = default;
};

}  // namespace culprit::structure
