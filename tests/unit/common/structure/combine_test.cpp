#include "common/structure/combine.h"

#include <catch2/catch.hpp>

#include "tests/unit/common/structure/example.h"

namespace culprit::structure {

using Addresses = std::vector<std::uint64_t>;

TEST_CASE("a selection keeps only its functions and their files") {
  const Structure solve = functions_at(example(), Addresses{0x21, 0x50, 0x101});
  REQUIRE(solve.functions.size() == 1);
  CHECK(solve.files == std::vector<std::string>{"", "/src/solve.c", "/src/dot.h"});
  CHECK(solve.functions[0].children.at(0).children.at(0).call_site == SourceLine{1, 12});
  CHECK(addresses_outside(solve, Addresses{0x21, 0x50, 0x80}) == Addresses{0x50, 0x80});
}

TEST_CASE("the order of the parts does not show in their combination") {
  const Structure solve = functions_at(example(), Addresses{0x100});
  const Structure report = functions_at(example(), Addresses{0x80});
  CHECK(combine({solve, report}) == example());
  CHECK(combine({report, solve, example()}) == example());
}

TEST_CASE("of two functions that share an address, the earlier part's is kept") {
  const Structure stripped{.functions = {{.entry = 0x20, .ranges = {{0x20, 0x30}}}}};
  CHECK(combine({example(), stripped}) == example());
}

}  // namespace culprit::structure
