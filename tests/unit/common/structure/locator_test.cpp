#include "common/structure/locator.h"

#include <catch2/catch.hpp>

#include "tests/unit/common/structure/example.h"

namespace culprit::structure {

TEST_CASE("an address leads to its scopes and its line") {
  const Structure structure = example();
  const Locator locator{structure};
  const Location inner = locator.locate(0x11f);
  REQUIRE(inner.scopes.size() == 3);
  CHECK(inner.scopes[0]->name == "solve");
  CHECK(inner.scopes[1]->kind == ScopeKind::Loop);
  CHECK(inner.scopes[2]->name == "dot");
  CHECK(inner.source == SourceLine{3, 5});
  CHECK(locator.locate(0x120).scopes.size() == 2);
  CHECK(locator.locate(0x120).source == SourceLine{2, 13});
  CHECK(locator.locate(0x20).scopes.at(0)->name == "solve");
  CHECK(locator.locate(0x100).source == SourceLine{});
}

TEST_CASE("an address between functions has no scope") {
  const Structure structure = example();
  const std::uint64_t address = GENERATE(0, 0x1f, 0x30, 0x90, 0x140, -1);
  CHECK(Locator{structure}.locate(address).scopes.empty());
}

}  // namespace culprit::structure
