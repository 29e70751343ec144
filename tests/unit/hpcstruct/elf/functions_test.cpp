#include "hpcstruct/elf/functions.h"

#include <catch2/catch.hpp>
#include <random>

namespace culprit::hpcstruct {
namespace {

using Ranges = std::vector<AddressRange>;

// The code lies at 100 to 300.
FunctionIndex index_of(FunctionEvidence evidence) {
  const std::string code(200, '\0');
  return {std::move(evidence), Memory{{{100, code, true}}}};
}

const Function& at(const FunctionIndex& index, std::uint64_t address) {
  REQUIRE(index.function_at(address) != nullptr);
  return *index.function_at(address);
}

}  // namespace

TEST_CASE("unwind entries make nameless functions only where no symbol lies") {
  const auto index = index_of({.symbols = {{"named", 100, 20}, {"sizeless", 150}},
                               .unwind_ranges = {{100, 120}, {130, 140}, {150, 160}}});
  CHECK(index.functions().size() == 3);
  CHECK(name_of(at(index, 135)).empty());
  CHECK(at(index, 150).symbol == "sizeless");
  CHECK(at(index, 150).ranges == Ranges{{150, 160}});
  CHECK(index.function_at(125) == nullptr);
}

TEST_CASE("a symbol without a size ends at the next function or with its section") {
  const auto index = index_of(
      {.symbols = {{"a", 100}, {"b", 120}, {"c", 200, 10}}, .code_sections = {{100, 150}}});
  CHECK(at(index, 100).ranges == Ranges{{100, 120}});
  CHECK(at(index, 120).ranges == Ranges{{120, 150}});
}

TEST_CASE("a cold part joins the function of its own object file") {
  const auto index = index_of({.symbols = {{"step.cold", 100, 5, STB_LOCAL, 2},
                                           {"step.cold", 110, 5, STB_LOCAL, 1},
                                           {"step.cold", 120, 5, STB_LOCAL, 3},
                                           {"step", 200, 10, STB_LOCAL, 1},
                                           {"step", 220, 10},
                                           {"step", 240, 10, STB_LOCAL, 2}}});
  CHECK(index.functions().size() == 3);
  CHECK(at(index, 100).ranges == Ranges{{100, 105}, {240, 250}});
  CHECK(at(index, 110).entry == 200);
  CHECK(at(index, 120).entry == 220);
}

TEST_CASE("a stub is named after its target") {
  const auto index = index_of({.symbols = {{"strlen", 200, 10}},
                               .unwind_ranges = {{100, 148}},
                               .stubs = {{{100, 116}, 8}, {{116, 132}, 16}, {{132, 148}, 24}},
                               .imports = {{16, {"_Znwm"}}, {24, {"", 200}}}});
  CHECK(name_of(at(index, 100)) == ".plt");
  CHECK(name_of(at(index, 116)) == "operator new(unsigned long)@plt");
  CHECK(name_of(at(index, 147)) == "strlen@plt");
}

TEST_CASE("whatever the evidence, functions are disjoint and lie in the code") {
  std::mt19937 random{3};
  const std::string_view names[] = {"a", "b", "a.cold", "b.cold", "a.cold.cold"};
  for (int round = 0; round < 300; ++round) {
    FunctionEvidence evidence;
    for (int i = 0; i < 8; ++i) {
      evidence.symbols.push_back({names[random() % 5], 80 + random() % 240, random() % 3 * 20});
      const std::uint64_t first = 80 + random() % 240;
      evidence.unwind_ranges.push_back({first, first + 1 + random() % 30});
    }
    const FunctionIndex index = index_of(evidence);
    for (const Function& function : index.functions()) {
      REQUIRE(index.function_at(function.entry) == &function);
      for (const auto& [first, past_last] : function.ranges) {
        REQUIRE((100 <= first && first < past_last && past_last <= 300));
        REQUIRE(index.function_at(past_last - 1) == &function);
      }
    }
  }
}

}  // namespace culprit::hpcstruct
