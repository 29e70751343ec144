// The text is written directly: a tree of JSON values for a large library would take several times
// the memory and the time of the analysis.
#include "hpcstruct/cli/json.h"

#include "common/base/text.h"

namespace culprit::hpcstruct {
namespace {

using structure::Scope;
using structure::ScopeKind;

std::string quoted_text(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string_view name_of(ScopeKind kind) {
  if (kind == ScopeKind::Function) return "function";
  return kind == ScopeKind::Loop ? "loop" : "inlined";
}

void append_scope(std::string& out, const Scope& scope, const std::vector<std::string>& files) {
  out.append(R"({"kind": ")").append(name_of(scope.kind)).append("\"");
  if (scope.kind != ScopeKind::Loop) out.append(R"(, "name": )").append(quoted_text(scope.name));
  out.append(R"(, "file": )").append(files[scope.source.file]);
  out.append(R"(, "line": )").append(std::to_string(scope.source.line));
  out.append(R"(, "ranges": [)");
  for (const structure::AddressRange& range : scope.ranges) {
    out.append(&range == scope.ranges.data() ? "[" : ", [").append(std::to_string(range.first));
    out.append(", ").append(std::to_string(range.past_last)).append("]");
  }
  out.append(R"(], "children": [)");
  for (const Scope& child : scope.children) {
    if (&child != scope.children.data()) out.append(", ");
    append_scope(out, child, files);
  }
  out.append("]}");
}

}  // namespace

std::string to_json(const structure::Structure& structure) {
  std::vector<std::string> files;
  files.reserve(structure.files.size());
  for (const std::string& path : structure.files) files.push_back(quoted_text(path));
  std::string out{kJsonStart};
  for (const Scope& function : structure.functions) {
    append_scope(out, function, files);
    out.append(&function == &structure.functions.back() ? "\n" : ",\n");
  }
  out.append("]}\n");
  return out;
}

}  // namespace culprit::hpcstruct
