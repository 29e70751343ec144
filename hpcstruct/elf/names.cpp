#include "hpcstruct/elf/names.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "common/base/text.h"

namespace culprit::hpcstruct {
namespace {

constexpr std::string_view kGlibcInternal = "__GI_";

// These copies are the whole function. `.part` and `._omp_fn` are pieces, and keep their suffix.
constexpr std::string_view kCopySuffixes[] = {"constprop", "isra", "llvm", "localalias",
                                              "lto_priv"};

auto rank_of(const Symbol& symbol) {
  const std::string_view name = symbol.name;
  const bool internal = name.starts_with(kGlibcInternal) || name.starts_with("PMPI_") ||
                        name.starts_with("pmpi_") || name.ends_with(".localalias");
  const std::size_t underscores = name.starts_with("_Z") ? 0 : name.find_first_not_of('_');
  return std::tuple{
      name.empty(), internal, underscores, symbol.binding == STB_LOCAL, symbol.binding == STB_WEAK,
      name.size(),  name};
}

std::string without_copy_suffixes(std::string_view symbol) {
  std::size_t dot = symbol.find('.');
  std::string name{symbol.substr(0, dot)};
  for (bool dropping = false; dot != std::string_view::npos;) {
    const std::size_t start = dot + 1;
    dot = symbol.find('.', start);
    const std::string_view word = symbol.substr(start, dot - start);
    // A number belongs to the word before it.
    if (!parse_unsigned(word)) {
      dropping = std::count(std::begin(kCopySuffixes), std::end(kCopySuffixes), word) > 0;
    }
    if (!dropping) (name += '.') += word;
  }
  return name;
}

std::string demangled_cxx(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text{
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free};
  return text ? text.get() : name;
}

// gfortran's "__mesh_MOD_refine" is "mesh::refine".
std::string demangled_fortran(const std::string& name) {
  constexpr std::string_view kSeparator = "_MOD_";
  const std::size_t at = name.find(kSeparator, 3);
  if (!name.starts_with("__") || at == std::string::npos) return name;
  return name.substr(2, at - 2) + "::" + name.substr(at + kSeparator.size());
}

}  // namespace

bool is_better_alias(const Symbol& a, const Symbol& b) { return rank_of(a) < rank_of(b); }

std::string readable_name(std::string_view symbol) {
  if (symbol.starts_with(kGlibcInternal)) symbol.remove_prefix(kGlibcInternal.size());
  const std::string name = without_copy_suffixes(symbol);
  return name.starts_with("_Z") ? demangled_cxx(name) : demangled_fortran(name);
}

std::optional<std::string_view> owner_of_cold_part(std::string_view symbol) {
  constexpr std::string_view kCold = ".cold";
  const std::size_t at = symbol.rfind(kCold);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = symbol.substr(at + kCold.size());
  if (!rest.empty() && (rest[0] != '.' || !parse_unsigned(rest.substr(1)))) return std::nullopt;
  return symbol.substr(0, at);
}

}  // namespace culprit::hpcstruct
