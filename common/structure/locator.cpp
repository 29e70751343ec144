#include "common/structure/locator.h"

#include <algorithm>

#include "common/structure/ranges.h"

namespace culprit::structure {
namespace {

const Scope* child_at(const Scope& scope, std::uint64_t address) {
  for (const Scope& child : scope.children) {
    if (find_range(child.ranges, address) != nullptr) return &child;
  }
  return nullptr;
}

}  // namespace

Locator::Locator(const Structure& structure) {
  for (const Scope& function : structure.functions) {
    for (const AddressRange& range : function.ranges) entries_.push_back({range, &function});
  }
  std::sort(entries_.begin(), entries_.end(),
            [](const Entry& a, const Entry& b) { return a.range.first < b.range.first; });
}

const Scope* Locator::function_at(std::uint64_t address) const {
  const Entry* entry = find_range(entries_, address);
  return entry != nullptr ? entry->function : nullptr;
}

Location Locator::locate(std::uint64_t address) const {
  Location location;
  const Scope* scope = function_at(address);
  if (scope == nullptr) return location;
  for (; scope != nullptr; scope = child_at(*scope, address)) location.scopes.push_back(scope);
  if (const LineRange* line = find_range(location.scopes.back()->lines, address)) {
    location.source = line->source;
  }
  return location;
}

}  // namespace culprit::structure
