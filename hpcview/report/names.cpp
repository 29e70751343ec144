// Demangled names are not parsed, only scanned for brackets, so any text is safe to shorten:
//
//   void ns::Grid<double, 3>::sweep<true>(int, Cell const&) const [clone ._omp_fn.2]
//   void ns::Grid<double, 3>::sweep<true>._omp_fn.2
//   ns::Grid<…>::sweep<…>._omp_fn.2
//   …::sweep<…>._omp_fn.2
#include "hpcview/report/names.h"

#include <algorithm>

namespace culprit::report {
namespace {

constexpr std::string_view kEllipsis = "…";
constexpr std::size_t kNowhere = std::string_view::npos;

// Characters of three bytes from U+3000 on, and all of four, are mostly two columns wide.
std::size_t columns_of_byte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  if (value >= 0x80 && value < 0xc0) return 0;
  return value >= 0xe3 ? 2 : 1;
}

std::string_view head(std::string_view text, std::size_t columns) {
  std::size_t size = 0;
  for (; size < text.size() && columns_of_byte(text[size]) <= columns; ++size) {
    columns -= columns_of_byte(text[size]);
  }
  return text.substr(0, size);
}

std::string_view tail(std::string_view text, std::size_t columns) {
  std::size_t start = text.size();
  for (std::size_t at = text.size(); at-- > 0 && columns_of_byte(text[at]) <= columns;) {
    columns -= columns_of_byte(text[at]);
    if (columns_of_byte(text[at]) > 0) start = at;
  }
  return text.substr(start);
}

// The length of the operator's name that starts `text`, whose brackets do not pair up; else 0.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!text.starts_with(kWord)) return 0;
  for (const std::string_view symbol : {"()", "<=>", "<<", ">>", "->", "<", ">"}) {
    if (text.substr(kWord.size()).starts_with(symbol)) return kWord.size() + symbol.size();
  }
  return 0;
}

// `name` with each outermost pair of brackets that follows a name replaced by `replacement`.
std::string without_groups(std::string_view name, char open, char close,
                           std::string_view replacement) {
  std::string result;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t length = std::max<std::size_t>(operator_length(name.substr(at)), 1);
    const bool follows_a_name = at > 0 && name[at - 1] != ':' && name[at - 1] != ' ';
    if (name[at] == open && (depth > 0 || follows_a_name)) {
      ++depth;
    } else if (depth == 0) {
      result += name.substr(at, length);
    } else if (name[at] == close && --depth == 0) {
      result += replacement;
    }
    at += length;
  }
  return depth == 0 ? result : std::string{name};
}

void erase_all(std::string& text, std::string_view part) {
  std::string kept;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(part, from)) != kNowhere; from = at + part.size()) {
    kept.append(text, from, at - from);
  }
  text = kept + text.substr(from);
}

std::string without_parameters(std::string_view name) {
  std::string text{name};
  erase_all(text, "(anonymous namespace)::");
  erase_all(text, "[abi:cxx11]");
  // A mark keeps the place of each list, as only a `const` that follows one is to go.
  text = without_groups(text, '(', ')', "\n");
  erase_all(text, "\n const");
  erase_all(text, "\n");
  const std::size_t clones = text.find(" [clone ");
  if (clones == kNowhere) return text;
  std::string suffix = text.substr(clones);
  erase_all(suffix, " [clone ");
  erase_all(suffix, "]");
  return text.substr(0, clones) + suffix;
}

std::string without_templates(std::string_view name) {
  std::string text = without_groups(name, '<', '>', "<…>");
  // Only a template's name starts with its return type.
  const std::size_t space = text.rfind(' ', std::min(text.find("operator"), text.find('{')));
  const bool has_return_type = space != kNowhere && text.find("<…>", space) != kNowhere;
  return has_return_type ? text.substr(space + 1) : text;
}

// All lambdas have the same call operator; it is the part before it that tells them apart.
std::string without_call_operator(std::string text) {
  const std::size_t at = text.rfind("}::operator()");
  if (at != kNowhere && text.find("::", at + 3) == kNowhere) text.resize(at + 1);
  return text;
}

}  // namespace

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  for (const char byte : text) columns += columns_of_byte(byte);
  return columns;
}

std::string clipped(std::string_view text, std::size_t columns) {
  if (columns_of(text) <= columns) return std::string{text};
  return columns == 0 ? "" : std::string{head(text, columns - 1)} + std::string{kEllipsis};
}

std::string short_name(std::string_view name, std::size_t columns) {
  std::string text = without_parameters(name);
  if (columns_of(text) > columns) text = without_templates(text);
  if (columns_of(text) > columns) text = without_call_operator(text);
  if (columns_of(text) <= columns || columns == 0) return clipped(text, columns);
  const std::string_view end = tail(text, columns - 1);
  if (const std::size_t scope = end.find("::"); scope != kNowhere) {
    return std::string{kEllipsis} + std::string{end.substr(scope)};
  }
  const std::size_t last_scope = text.rfind("::");
  if (last_scope != kNowhere) text.erase(0, last_scope + 2);
  if (columns_of(text) <= columns) return text;
  return std::string{head(text, columns / 2)} + std::string{kEllipsis} +
         std::string{tail(text, (columns - 1) / 2)};
}

}  // namespace culprit::report
