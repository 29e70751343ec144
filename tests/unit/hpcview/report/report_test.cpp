#include "hpcview/report/report.h"

#include <catch2/catch.hpp>
#include <sstream>

#include "common/base/text.h"
#include "hpcview/report/names.h"
#include "tests/unit/hpcview/opened_sample.h"

namespace culprit::report {
namespace {

using Catch::Contains;
using query::OpenedSample;
using query::SampleDatabase;

constexpr std::uint32_t kMainThread = SampleDatabase::kMainThread;

std::string report_of(const OpenedSample& opened, const Request& request = {}) {
  std::ostringstream out;
  write_report(opened.database, request, out);
  return out.str();
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in{text};
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

// Everything that can make the summary longer or wider, at once.
SampleDatabase worst_case() {
  const std::string noise = "\x1b[2J\xff\n" + std::string(300, 'x');
  SampleDatabase sample;
  sample.profiles = {{.rank = 0}, {.rank = 1}};
  std::uint32_t caller = kMainThread;
  for (int i = 0; i < 30; ++i) caller = sample.call(caller, noise + std::to_string(i));
  for (std::uint32_t i = 0; i < 9; ++i) {
    const auto loop = sample.loop(sample.call(caller, std::to_string(i) + noise), 1);
    sample.profiles[i % 2].measured[sample.line(loop, 2)] = 100 + i;
  }
  const auto helper = sample.call(kMainThread, std::string{database::kRuntimeThreadName});
  sample.profiles[0].measured[helper] = 5;
  sample.facts = {.command = {noise},
                  .hosts = {noise},
                  .events = {{"CPUTIME (sec)",
                              200,
                              125,
                              1000,
                              {{"no unwind information", 30}},
                              {{"buffer full", 7}},
                              1000,
                              500}},
                  .endings = {{"exit status 0", 1}, {"signal 9", 1}},
                  .warnings = {noise, noise, noise}};
  return sample;
}

TEST_CASE("the summary is one screen of harmless text, whatever the run") {
  const OpenedSample opened{worst_case()};
  std::filesystem::create_directories(opened.folder.path() / "src/home");
  replace_file(opened.folder.path() / "src/home/app.c", "for (;;)\r\n\t sum += x;\x07\r\n");
  const std::size_t columns = GENERATE(80, 100);
  const std::string text = report_of(opened, {.terminal = {.columns = columns}});
  CAPTURE(text);
  CHECK(lines_of(text).size() <= 45);
  for (const std::string& line : lines_of(text)) {
    CHECK((columns_of(line) <= columns && printable(line) == line));
  }
  for (const char* part :
       {"1,000 samples at 125 Hz (200 asked for)", "97.00% of paths complete",
        "7 lost (buffer full)", "1 process: signal 9", "and 2 more", "5.000 s in runtimes'",
        "more steps", "line app.c:2", "│ sum += x;\\x07", "Most uneven over ranks"}) {
    CHECK_THAT(text, Contains(part));
  }
  CHECK_THAT(text, !Contains("exit status 0"));
}

TEST_CASE("code without source is shown by address, and a copy by its original path") {
  SampleDatabase sample;
  sample.profiles = {
      {.measured = {{sample.line(sample.loop(sample.call(kMainThread, "f"), 0), 0), 1}}}};
  const OpenedSample opened{sample};
  CHECK_THAT(report_of(opened), Contains("loop at 0x100 in f") && !Contains("line "));
  CHECK_THAT(report_of(opened, {ViewName::Flat, Format::Csv}), Contains(",f,f,/home/app.c,1,"));
}

TEST_CASE("a database without samples says what to do") {
  SampleDatabase sample;
  sample.profiles = {{}};
  CHECK_THAT(report_of(OpenedSample{sample}), Contains("no samples") && Contains("REALTIME"));
}

TEST_CASE("the output for a very deep path is in proportion to its depth") {
  constexpr std::size_t kDepth = 65'000;
  const std::size_t names = GENERATE_COPY(std::size_t{1}, std::size_t{2}, kDepth);
  SampleDatabase sample;
  sample.profiles = {{}};
  std::uint32_t caller = kMainThread;
  for (std::size_t i = 0; i < kDepth; ++i) {
    caller = sample.call(caller, "f" + std::to_string(i % names));
  }
  sample.profiles[0].measured[caller] = 1;
  const OpenedSample opened{sample};
  CHECK(lines_of(report_of(opened)).size() <= 45);
  for (const ViewName view : {ViewName::TopDown, ViewName::BottomUp, ViewName::Flat}) {
    CHECK(report_of(opened, {.view = view}).size() < 150 * kDepth);
  }
  CHECK(report_of(opened, {ViewName::BottomUp, Format::Csv}).size() < 1000 * kDepth);
  if (names == 1) CHECK_THAT(report_of(opened, {ViewName::TopDown}), Contains("65,000 deep"));
}

}  // namespace
}  // namespace culprit::report
