// The small parts of text reports: names, numbers, folding and records.
#include <catch2/catch.hpp>
#include <random>

#include "common/base/text.h"
#include "hpcview/report/folding.h"
#include "hpcview/report/names.h"
#include "hpcview/report/numbers.h"
#include "hpcview/report/records.h"

namespace culprit::report {
namespace {

TEST_CASE("a name loses its parameters, then its templates, then its namespaces") {
  const std::string name = "void ns::Grid<double, 3>::sweep<true>(int, A<B>&) const [clone .omp.2]";
  CHECK(short_name(name, 80) == "void ns::Grid<double, 3>::sweep<true>.omp.2");
  CHECK(short_name(name, 30) == "ns::Grid<…>::sweep<…>.omp.2");
  CHECK(short_name(name, 20) == "…::sweep<…>.omp.2");
  CHECK(short_name("a_very_long_name_in_plain_c", 11) == "a_ver…ain_c");
}

TEST_CASE("operators, lambdas and synthetic names survive shortening") {
  CHECK(short_name("V::operator()(int) const", 80) == "V::operator()");
  CHECK(short_name("V<long, long>::operator<<(int)", 18) == "V<…>::operator<<");
  CHECK(short_name("(anonymous namespace)::f(int)::{lambda(int)#1}::operator()(int) const", 80) ==
        "f::{lambda#1}::operator()");
  CHECK(short_name("solve::{lambda at l.cpp:10}::operator()<std::size_t>", 45) ==
        "solve::{lambda at l.cpp:10}::operator()<…>");
  CHECK(short_name("solve::{lambda at l.cpp:10}::operator()", 24) == "…::{lambda at l.cpp:10}");
  CHECK(short_name("<unnamed 0x12>", 14) == "<unnamed 0x12>");
  CHECK(short_name("unbalanced(", 80) == "unbalanced(");
}

TEST_CASE("any name is shortened to valid text of at most the given width") {
  constexpr std::string_view kParts[] = {
      "<", ">", "(", ")", "::", " ", "operator", "é", "漢", "ab"};
  std::mt19937 random{1};
  for (int trial = 0; trial < 3000; ++trial) {
    std::string name;
    for (auto parts = random() % 30; parts > 0; --parts) name += kParts[random() % 10];
    const std::size_t columns = random() % 30;
    const std::string text = short_name(name, columns);
    CAPTURE(name, columns, text);
    REQUIRE((columns_of(text) <= columns && printable(text) == text));
  }
}

TEST_CASE("values have the unit that suits the largest") {
  CHECK(ValueFormat{"CPUTIME (sec)", 640}(1.5) == "1.50 s");
  CHECK(ValueFormat{"GKER (s)", 0.002}(0.0005) == "0.500 ms");
  CHECK(ValueFormat{"GXCOPY:H2D (B)", 256000}(64000) == "64.00 kB");
  CHECK(ValueFormat{"GKER:COUNT", 32}(8) == "8");
  CHECK(percent(0.99996) == "99.9%");
  CHECK(percent(0.00001) == "<0.1%");
  CHECK(bar(0.5, 3) == "█▌");
  CHECK(duration(7530) == "2 h 05 min");
}

TEST_CASE("a folded path fits its lines, and keeps its ends and what is interesting") {
  std::mt19937 random{1};
  for (std::size_t size = 1; size < 60; ++size) {
    std::vector<double> interest(size);
    for (double& value : interest) value = static_cast<double>(random() % 5);
    interest[size / 2] = 9;
    const std::vector<std::size_t> steps = steps_to_show(interest, 12);
    std::size_t lines = steps.size();
    for (std::size_t i = 1; i < steps.size(); ++i) {
      REQUIRE(steps[i] != steps[i - 1] + 2);
      lines += steps[i] > steps[i - 1] + 1 ? 1 : 0;
    }
    REQUIRE(lines <= 12);
    REQUIRE((steps.front() == 0 && steps.back() == size - 1));
    REQUIRE(std::count(steps.begin(), steps.end(), size / 2) == 1);
  }
}

TEST_CASE("names stay text in JSON and CSV") {
  const Record record{{"a", Datum::text("=cmd(\"x\",1)")},
                      {"b", Datum::text("\xff\n")},
                      {"c", Datum::real(-0.5)},
                      {"d", Datum::real(HUGE_VAL)},
                      {"e", Datum::text(" @x")}};
  CHECK(json_object(record) ==
        R"json({"a": "=cmd(\"x\",1)", "b": "\\xff\\x0a", "c": -0.5, "d": null, "e": " @x"})json");
  CHECK(csv_line(record) == "\"'=cmd(\"\"x\"\",1)\",\\xff\\x0a,-0.5,,' @x\n");
}

}  // namespace
}  // namespace culprit::report
