// The views against their definition: each measurement adds to the inclusive cost of every row that
// its path matches, once however often it matches.
#include "hpcview/query/views.h"

#include <catch2/catch.hpp>
#include <set>

#include "hpcview/query/walk.h"
#include "tests/unit/hpcview/opened_sample.h"

namespace culprit::query {
namespace {

using database::ContextKind;

constexpr std::uint32_t kRanks = 3;

struct Figures {
  std::vector<double> inclusive = std::vector<double>(kRanks);
  std::vector<double> exclusive = std::vector<double>(kRanks);
};

// A frame's name, then those of the loops and the line inside it.
using Frame = std::vector<std::string>;

std::vector<Frame> frames_to(const database::Metadata& metadata, std::uint32_t id) {
  if (id == 0) return {};
  const database::Context& context = metadata.contexts[id];
  std::vector<Frame> frames = frames_to(metadata, context.parent);
  if (context.kind == ContextKind::Entry) {
    frames.push_back({std::string{name_of(context.entry_type)}});
  } else if (context.kind == ContextKind::Function) {
    frames.push_back({metadata.functions[context.function].name});
  } else if (context.kind == ContextKind::Loop || context.line != 0) {
    const char* kind = context.kind == ContextKind::Loop ? "loop" : "line";
    frames.back().push_back(kind + std::to_string(context.line));
  }
  return frames;
}

// The rows that the `at`th frame of a path matches, each as the names down from the top row.
std::set<std::string> rows_matching(View view, const std::vector<Frame>& frames, std::size_t at) {
  Frame names = frames[at];
  if (view == View::BottomUp) {
    names.resize(1);
    for (std::size_t i = at; i-- > 0;) {
      if (frames[i][0] != names.back()) names.push_back(frames[i][0]);
    }
  }
  std::set<std::string> rows;
  std::string key;
  for (const std::string& name : names) rows.insert(key += "/" + name);
  return rows;
}

std::map<std::string, Figures> by_definition(const SampleDatabase& sample, View view) {
  std::map<std::string, Figures> rows;
  for (const database::SampleProfile& profile : sample.profiles) {
    for (const auto& [id, value] : profile.measured) {
      const std::vector<Frame> frames = frames_to(sample.metadata, id);
      std::set<std::string> matched;
      for (std::size_t at = 1; at < frames.size(); ++at) {
        matched.merge(rows_matching(view, frames, at));
      }
      for (const std::string& key : matched) rows[key].inclusive[profile.rank] += value;
      for (const std::string& key : rows_matching(view, frames, frames.size() - 1)) {
        rows[key].exclusive[profile.rank] += value;
      }
    }
  }
  return rows;
}

void check_cost(OpenedSample& opened, const Row& row, Cost cost, const std::vector<double>& ranks) {
  const double sum = std::accumulate(ranks.begin(), ranks.end(), 0.0);
  const auto max = std::max_element(ranks.begin(), ranks.end());
  const Spread spread = opened.peers.spread(row, cost);
  REQUIRE(row.cost(cost) == sum);
  REQUIRE(spread.min == *std::min_element(ranks.begin(), ranks.end()));
  REQUIRE(spread.mean == sum / kRanks);
  REQUIRE(spread.max == *max);
  REQUIRE(spread.max_at == max - ranks.begin());
}

TEST_CASE("bottom-up and flat views count recursion once, in total and on each rank") {
  const unsigned seed = GENERATE(range(0U, 25U));
  const View view = GENERATE(View::BottomUp, View::Flat);
  const SampleDatabase sample = database::random_database(seed, 20 + 8 * seed, kRanks);
  std::map<std::string, Figures> expected = by_definition(sample, view);
  OpenedSample opened{sample};
  std::vector<std::string> keys;
  walk(opened.costs, view, {}, [&](const Row& row, const Position& position) {
    keys.push_back((position.parent ? keys[*position.parent] : "") + "/" + opened.name(row));
    CAPTURE(seed, keys.back());
    const auto figures = expected.extract(keys.back());
    REQUIRE(figures);
    check_cost(opened, row, Cost::Inclusive, figures.mapped().inclusive);
    check_cost(opened, row, Cost::Exclusive, figures.mapped().exclusive);
  });
  CHECK(expected.empty());
}

TEST_CASE("top-down views show each measurement in the rows above it, and in no others") {
  const View view = GENERATE(View::TopDown, View::CallTree);
  const SampleDatabase sample = database::random_database(GENERATE(range(0U, 10U)), 150, 1);
  const OpenedSample opened{sample};
  std::vector<double> not_in_children;
  double in_frames = 0;
  walk(opened.costs, view, {}, [&](const Row& row, const Position& position) {
    not_in_children.push_back(row.inclusive);
    if (position.parent) not_in_children[*position.parent] -= row.inclusive;
    if (opened.tree.is_frame(row.shown)) in_frames += row.exclusive;
    REQUIRE_FALSE(opened.tree.is_blank(row.shown));
    if (row.own_cost_only) REQUIRE(position.children == 0);
  });
  CHECK(in_frames == opened.costs.total());
  CHECK(*std::min_element(not_in_children.begin(), not_in_children.end()) >= 0);
}

TEST_CASE("a walk counts the branches that it leaves out") {
  SampleDatabase sample;
  const auto main = sample.call(SampleDatabase::kMainThread, "main");
  const auto small = sample.call(main, "small");
  const auto large = sample.call(main, "large");
  sample.profiles = {{.measured = {{small, 1}, {sample.call(large, "deep"), 99}}}};
  const OpenedSample opened{sample};
  std::string names;
  const Pruned pruned = walk(opened.costs, View::TopDown, {.least_share = 0.02, .levels = 3},
                             [&](const Row& row, auto&) { names += "/" + opened.name(row); });
  CHECK(names == "/main thread/main/large");
  CHECK(pruned.too_small == 1);
  CHECK(pruned.too_deep == 1);
  CHECK(affordable_bottom_up_levels(opened.costs, {}) == kNone);
}

}  // namespace
}  // namespace culprit::query
