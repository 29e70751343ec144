// What the summary is built from: costs, metrics, hot spots and imbalance.
#include <catch2/catch.hpp>

#include "hpcview/query/hot_spots.h"
#include "hpcview/query/imbalance.h"
#include "hpcview/query/metrics.h"
#include "tests/unit/hpcview/opened_sample.h"

namespace culprit::query {
namespace {

constexpr std::uint32_t kMainThread = SampleDatabase::kMainThread;

std::string uneven_in(const SampleDatabase& sample, double sample_weight) {
  OpenedSample opened{sample};
  std::string text;
  for (const auto& [row, spread, is_wait] :
       most_uneven(opened.costs, opened.peers, sample_weight, 9)) {
    text += opened.name(row) + "@" + std::to_string(spread.max_at) + " ";
  }
  return text;
}

TEST_CASE("runtimes' threads are in no total and no spread, unless asked for") {
  SampleDatabase sample;
  const auto main = sample.call(kMainThread, "main");
  const auto entry = sample.entry(database::EntryType::ApplicationThread);
  const auto poll = sample.call(sample.call(entry, std::string{database::kRuntimeThreadName}), "f");
  sample.profiles = {{0, 0, {{main, 4}}}, {0, 1, {{poll, 50}}}, {1, 0, {{main, 6}}}};
  OpenedSample opened{sample};
  CHECK(opened.costs.total() == 10);
  CHECK(opened.costs.set_apart() == 50);
  CHECK(top_rows(opened.costs, View::TopDown).size() == 1);
  CHECK(top_rows(opened.costs, View::Flat).size() == 1);
  CHECK(opened.peers.spread(row_of(opened.costs, Tree::kRoot), Cost::Inclusive).max == 6);

  const auto first_rank = of_rank(read_identities(opened.database), 0);
  const Costs without{opened.database, opened.tree, {.profiles = first_rank}};
  const Costs with{opened.database, opened.tree, {0, first_rank, true}};
  CHECK(without.total() == 4);
  CHECK(Peers{without}.count() == 1);
  CHECK(with.total() == 54);
  CHECK(Peers{with}.count() == 2);
}

TEST_CASE("a metric is found without its unit, and the default has values") {
  const std::vector<database::Metric> metrics{
      {"GKER:COUNT"}, {"GXCOPY (s)"}, {"GKER (s)"}, {"REALTIME (sec)"}};
  CHECK(default_metric(metrics, {1, 1, 1, 1}) == 3);
  CHECK(default_metric(metrics, {1, 1, 1, 0}) == 2);
  CHECK(default_metric(metrics, {1, 1, 0, 0}) == 1);
  CHECK(default_metric(metrics, {1, 0, 0, 0}) == 0);
  const std::vector<double> totals{1, 0, 1, 0};
  CHECK(find_metric(metrics, totals, "gker") == 2);
  CHECK(find_metric(metrics, totals, "GKER (sec)") == 2);
  CHECK_THROWS_WITH(find_metric(metrics, totals, "realtme"), Catch::Contains("'REALTIME (sec)'?"));
  CHECK_THROWS_WITH(find_metric(metrics, totals, "x"), Catch::EndsWith("'GKER:COUNT', 'GKER (s)'"));
}

TEST_CASE("a loop's own cost has its inlined code, but no inner loop and no call") {
  SampleDatabase sample;
  const auto outer = sample.loop(sample.call(kMainThread, "main"), 10);
  const auto line = sample.line(outer, 11);
  const auto inlined = sample.call(line, "get", database::Relation::Inlined);
  const auto inner = sample.line(sample.loop(inlined, 20), 21);
  sample.profiles = {
      {.measured = {{line, 1}, {inlined, 2}, {inner, 8}, {sample.call(line, "called"), 4}}}};
  const OpenedSample opened{sample};
  const std::vector<HotLoop> loops = top_loops(opened.costs, 9);
  REQUIRE(loops.size() == 2);
  CHECK((opened.name(loops[0].row) == "loop20" && loops[0].own == 8));
  CHECK((opened.name(loops[1].row) == "loop10" && loops[1].own == 3));
  std::string path;
  for (const Row& row : hot_path(opened.costs)) path += "/" + opened.name(row);
  CHECK(path == "/main thread/main/loop10/get/loop20/line21");
}

TEST_CASE("the uneven context is named, not its ancestors, its lines or the insides of MPI") {
  SampleDatabase sample;
  const auto main = sample.call(kMainThread, "main");
  const auto step = sample.call(main, "step");
  const auto work = sample.line(sample.loop(sample.call(step, "force"), 5), 6);
  const auto even = sample.call(step, "even");
  const auto wait = sample.call(sample.call(main, "MPI_Barrier"), "progress");
  sample.profiles = {{0, 0, {{work, 1}, {even, 3}, {wait, 4}}},
                     {1, 0, {{work, 3}, {even, 3}}},
                     {1, 1, {{work, 2}}},
                     {2, 0, {{work, 2}, {even, 3}, {wait, 3}}}};
  CHECK(uneven_in(sample, 0.005) == "loop5@1 MPI_Barrier@0 ");
  sample.profiles[0].measured[wait] = 40;
  CHECK(uneven_in(sample, 0.005) == "loop5@1 MPI_Barrier@0 ");
  CHECK(uneven_in(sample, 10).empty());  // a handful of samples proves nothing
}

TEST_CASE("threads are compared by function, and one that only coordinates is no imbalance") {
  SampleDatabase sample;
  const auto main = sample.call(kMainThread, "main");
  const auto in_main = sample.call(main, "work");
  const auto work = sample.call(sample.entry(database::EntryType::ApplicationThread), "work");
  sample.profiles = {{0, 0, {{in_main, 5}}}, {0, 1, {{work, 5}}}, {0, 2, {{work, 5}}}};
  CHECK(uneven_in(sample, 0.005).empty());
  sample.profiles[0].measured = {{main, 0.005}};
  CHECK(uneven_in(sample, 0.005).empty());
  sample.profiles[2].measured = {{work, 9}};
  CHECK(uneven_in(sample, 0.005) == "work@2 ");
}

TEST_CASE("sampling noise is seldom taken for imbalance") {
  const std::size_t peers = GENERATE(2, 16, 256);
  const double samples = GENERATE(3, 100);
  std::mt19937 random{1};
  std::poisson_distribution<int> count{samples};
  int alarms = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Spread spread;
    for (std::size_t peer = 0; peer < peers; ++peer) {
      const double value = count(random);
      spread.max = std::max(spread.max, value);
      spread.mean += value / static_cast<double>(peers);
    }
    alarms += exceeds_noise(spread, peers, 1) ? 1 : 0;
  }
  CHECK(alarms <= 3);
  CHECK(exceeds_noise({.mean = 150, .max = 230}, peers, 1));
}

}  // namespace
}  // namespace culprit::query
