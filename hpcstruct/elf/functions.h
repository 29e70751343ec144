// Which function each address of a binary belongs to.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hpcstruct/elf/memory.h"
#include "hpcstruct/elf/stubs.h"
#include "hpcstruct/elf/symbols.h"

namespace culprit::hpcstruct {

struct Function {
  std::string_view symbol;  // mangled; a stub has that of its target; empty if there is none
  std::uint64_t entry = 0;
  std::vector<AddressRange> ranges;  // ascending: its body and its cold parts
  bool is_stub = false;
};

std::string name_of(const Function& function);

// What a binary says about its functions. Any of it may overlap, or be wrong.
struct FunctionEvidence {
  std::vector<Symbol> symbols;
  std::vector<AddressRange> unwind_ranges;
  std::vector<AddressRange> code_sections;  // ascending
  std::vector<Stub> stubs;
  ImportsBySlot imports;
};

// No two functions share an address, and all their addresses are code that the file holds.
class FunctionIndex {
 public:
  struct Part {
    AddressRange range;
    std::size_t function = 0;
  };

  FunctionIndex(FunctionEvidence evidence, const Memory& memory);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }  // by entry
  // These three return null if there is none.
  [[nodiscard]] const Part* part_at(std::uint64_t address) const;
  [[nodiscard]] const Function* function_at(std::uint64_t address) const;
  [[nodiscard]] const Import* import_at(std::uint64_t slot) const;

 private:
  std::vector<Function> functions_;
  std::vector<Part> parts_;
  ImportsBySlot imports_;
};

}  // namespace culprit::hpcstruct
