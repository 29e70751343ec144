#include "common/base/command.h"

#include <catch2/catch.hpp>

#include "common/base/help.h"

#include "common/base/error.h"

using namespace culprit;
using Catch::Contains;
using Words = std::vector<std::string>;

namespace {

constexpr Option kOptions[] = {{"--output", "-o", "DIR", "Where.\nSecond line."},
                               {"--trace", "-t", "", "When."},
                               {"--delay", "-ds", "", "Later."}};
constexpr RefusedOption kRefused[] = {{"--only-local-ranks", "-olr", "leave it out"}};

Arguments parse(std::vector<const char*> words, bool ends_at_operand = false) {
  return parse_arguments({"tool", "FILE", "Does.", kOptions, kRefused, ends_at_operand}, words);
}

}  // namespace

TEST_CASE("a value can be given in four ways") {
  CHECK(parse({"-o", "a", "-ob", "--output", "c", "--output=d=e"}).all("--output") ==
        Words{"a", "b", "c", "d=e"});
}

TEST_CASE("options end at two dashes, or at the first operand if the command says so") {
  CHECK(parse({"a", "-t", "--", "-ds"}).operands == Words{"a", "-ds"});
  const Arguments launch = parse({"-ds", "app", "-t", "--"}, true);
  CHECK(launch.has("--delay"));
  CHECK(!launch.has("--trace"));
  CHECK(launch.operands == Words{"app", "-t", "--"});
}

TEST_CASE("slips are refused and not reinterpreted") {
  CHECK_THROWS_WITH(parse({"-output", "a"}), Contains("did you mean '--output'?"));
  CHECK_THROWS_WITH(parse({"--out"}), Contains("did you mean '--output'?"));
  CHECK_THROWS_WITH(parse({"-olr"}), "option '-olr' is not supported; leave it out");
  CHECK_THROWS_WITH(parse({"-o"}), Contains("needs a value"));
  CHECK_THROWS_WITH(parse({"-o", ""}), Contains("needs a value"));
  CHECK_THROWS_WITH(parse({"--trace=no"}), Contains("takes no value"));
  CHECK_THROWS_AS(parse({"-o", "100"}).number("--output", 1, 99), UsageError);
}

TEST_CASE("the help lines its options up") {
  CHECK_THAT(help_text({"tool", "FILE", "Does.", kOptions}),
             Contains("Usage: tool FILE\n") && Contains("  -o, --output DIR  Where.\n"
                                                        "                    Second line.\n"));
}

TEST_CASE("a size has a unit, which is decimal only with a plain B") {
  const auto size = [](const char* text) { return parse({"-o", text}).size("--output"); };
  CHECK(size("512M") == 512U << 20);
  CHECK(size("1.5g") == 3U << 29);
  CHECK(size("2GiB") == 2U << 30);
  CHECK(size("1024K") == 1U << 20);
  CHECK(size("1MB") == 1'000'000U);
  CHECK(size("99999999999999999999T") == std::uint64_t{1} << 60);
  CHECK_FALSE(parse({}).size("--output"));
  for (const char* text : {"512", "G", "1K", "999kB", "-1G", "nanG", "1e3M", "1 G", "1GG"}) {
    CHECK_THROWS_WITH(size(text), Contains("'--output' takes a size"));
  }
  CHECK_THROWS_AS(size(""), UsageError);
  CHECK(size("1024KB") == 1'024'000U);
}
