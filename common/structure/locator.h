// From an address to the scopes around it.
#pragma once

#include <cstdint>
#include <vector>

#include "common/structure/structure.h"

namespace culprit::structure {

struct Location {
  std::vector<const Scope*> scopes;  // the function first; empty if no function has the address
  SourceLine source;                 // the line within the last scope
};

// Refers to `structure`, which must outlive it. Safe to use from several threads.
class Locator {
 public:
  explicit Locator(const Structure& structure);

  [[nodiscard]] Location locate(std::uint64_t address) const;
  [[nodiscard]] const Scope* function_at(std::uint64_t address) const;  // or null

 private:
  struct Entry {
    AddressRange range;
    const Scope* function;
  };
  std::vector<Entry> entries_;
};

}  // namespace culprit::structure
