// Small operations on DWARF's entries (DIEs).
#pragma once

#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/structure/structure.h"

namespace culprit::hpcstruct {

// Walks recurse, and corrupt entries can nest without end. Real templates stay well below this.
inline constexpr unsigned kDeepestEntry = 256;

// Calls `visit(child)` for each child. False if the list of children is corrupt.
template <typename Visit>
bool for_each_child(Dwarf_Die& parent, const Visit& visit) {
  Dwarf_Die child;
  int status = dwarf_child(&parent, &child);
  for (; status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
  return status > 0;
}

// Calls `visit(range)` for the entry's code. The linker moves code that it discards to address 0.
template <typename Visit>
void for_each_range(Dwarf_Die& entry, const Visit& visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr first = 0;
  Dwarf_Addr past_last = 0;
  for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &first, &past_last)) > 0;) {
    if (first != 0 && first < past_last) visit(structure::AddressRange{first, past_last});
  }
}

// 0 if `attribute` is null or not a number.
inline std::uint32_t number_in(Dwarf_Attribute* attribute) {
  Dwarf_Word value = 0;
  return dwarf_formudata(attribute, &value) == 0 ? static_cast<std::uint32_t>(value) : 0;
}

// Sorts items by their `range`, and cuts those so that they are disjoint. Where two overlap, as do
// the copies of an inline function that the linker has joined, the earlier stays.
template <typename Item>
void make_disjoint(std::vector<Item>& items) {
  std::stable_sort(items.begin(), items.end(),
                   [](const Item& a, const Item& b) { return a.range.first < b.range.first; });
  std::uint64_t covered = 0;
  for (Item& item : items) {
    item.range.first = std::max(item.range.first, covered);
    covered = std::max(item.range.past_last, covered);
  }
  std::erase_if(items, [](const Item& item) { return item.range.first >= item.range.past_last; });
}

}  // namespace culprit::hpcstruct
