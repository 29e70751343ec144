#include "common/structure/combine.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/structure/file_table.h"
#include "common/structure/locator.h"

namespace culprit::structure {
namespace {

class ClaimedAddresses {
 public:
  // Claims all of `ranges`, or none if any is taken.
  bool claim(const std::vector<AddressRange>& ranges) {
    for (const AddressRange& range : ranges) {
      const auto next = first_by_end_.upper_bound(range.first);
      if (next != first_by_end_.end() && next->second < range.past_last) return false;
    }
    for (const AddressRange& range : ranges) first_by_end_.emplace(range.past_last, range.first);
    return true;
  }

 private:
  std::map<std::uint64_t, std::uint64_t> first_by_end_;
};

// Moves scopes from the file numbers of one part to those of the result.
class Renumbering {
 public:
  Renumbering(const std::vector<std::string>& from, FileTable& to)
      : from_{from}, to_{to}, numbers_(from.size()) {}

  void apply(Scope& scope) {
    apply(scope.source);
    apply(scope.call_site);
    for (LineRange& line : scope.lines) apply(line.source);
    for (Scope& child : scope.children) apply(child);
  }

 private:
  void apply(SourceLine& source) {
    if (source.file == 0) return;
    std::uint32_t& number = numbers_[source.file];
    if (number == 0) number = to_.number_of(from_[source.file]);
    source.file = number;
  }

  const std::vector<std::string>& from_;
  FileTable& to_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace

Structure combine(std::vector<Structure> parts) {
  FileTable files;
  ClaimedAddresses claimed;
  std::vector<Renumbering> renumberings;
  std::vector<std::pair<Scope*, std::size_t>> kept;  // with the number of its part
  for (Structure& part : parts) {
    for (Scope& function : part.functions) {
      if (claimed.claim(function.ranges)) kept.emplace_back(&function, renumberings.size());
    }
    renumberings.emplace_back(part.files, files);
  }
  std::stable_sort(kept.begin(), kept.end(),
                   [](const auto& a, const auto& b) { return a.first->entry < b.first->entry; });
  Structure result;
  result.functions.reserve(kept.size());
  for (const auto& [function, part] : kept) {
    renumberings[part].apply(*function);
    result.functions.push_back(std::move(*function));
  }
  result.files = files.paths();
  return result;
}

Structure functions_at(const Structure& structure, std::span<const std::uint64_t> addresses) {
  const Locator locator{structure};
  std::set<const Scope*> wanted;
  for (const std::uint64_t address : addresses) {
    if (const Scope* function = locator.function_at(address)) wanted.insert(function);
  }
  std::vector<Structure> parts(1);
  parts[0].files = structure.files;
  for (const Scope* function : wanted) parts[0].functions.push_back(*function);
  return combine(std::move(parts));
}

std::vector<std::uint64_t> addresses_outside(const Structure& structure,
                                             std::span<const std::uint64_t> addresses) {
  const Locator locator{structure};
  std::vector<std::uint64_t> outside;
  std::copy_if(addresses.begin(), addresses.end(), std::back_inserter(outside),
               [&](std::uint64_t address) { return locator.function_at(address) == nullptr; });
  return outside;
}

}  // namespace culprit::structure
