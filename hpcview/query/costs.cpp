#include "hpcview/query/costs.h"

#include <algorithm>
#include <cmath>

#include "hpcview/query/metrics.h"

namespace culprit::query {
namespace {

using database::Scope;
using database::ValueInProfile;

// Finds the contexts that the ids of values stand for. Ids need not be dense, nor all be listed.
class ContextsById {
 public:
  explicit ContextsById(const Tree& tree) : pairs_(tree.size()) {
    for (std::uint32_t context = 0; context < tree.size(); ++context) {
      pairs_[context] = {tree[context].id, context};
    }
    std::sort(pairs_.begin(), pairs_.end());
  }

  void add(const std::vector<database::Value>& values, std::vector<double>& sums) const {
    auto at = pairs_.begin();
    for (const database::Value& value : values) {
      if (at != pairs_.end() && at->first < value.context) ++at;
      if (at != pairs_.end() && at->first < value.context) {
        at = std::lower_bound(at, pairs_.end(), std::pair{value.context, std::uint32_t{0}});
      }
      if (at != pairs_.end() && at->first == value.context) sums[at->second] += value.value;
    }
  }

 private:
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
};

bool covers_all(const database::ProfileReader& profiles, const Selection& selection) {
  std::size_t measured = 0;
  for (std::uint32_t i = 0; i < profiles.count(); ++i) measured += profiles.is_summary(i) ? 0 : 1;
  return selection.profiles.size() == measured;
}

void subtract(std::vector<ValueInProfile>& wholes, const std::vector<ValueInProfile>& parts) {
  auto part = parts.begin();
  for (ValueInProfile& whole : wholes) {
    while (part != parts.end() && part->profile < whole.profile) ++part;
    if (part != parts.end() && part->profile == whole.profile) {
      whole.value = remainder_of(whole.value, part->value);
    }
  }
  std::erase_if(wholes, [](const ValueInProfile& whole) { return whole.value == 0; });
}

}  // namespace

double remainder_of(double whole, double part) {
  constexpr double kRounding = 1e-11;  // a sum of 100,000 doubles is at least this exact
  return std::abs(whole - part) <= kRounding * std::abs(whole) ? 0 : whole - part;
}

Costs::Costs(const database::Database& database, const Tree& tree, Selection selection)
    : database_{database},
      tree_{tree},
      selection_{std::move(selection)},
      inclusive_(tree.size()),
      exclusive_(tree.size()) {
  add_up();
  if (!selection_.with_runtime_threads) set_runtime_threads_apart();
}

std::vector<ValueInProfile> Costs::by_profile(std::uint32_t context, Cost cost) const {
  const auto read = [&](std::uint32_t at) {
    return database_.contexts().values(tree_[at].id, id_of(cost));
  };
  std::vector<ValueInProfile> values = read(context);
  if (cost == Cost::Exclusive) return values;
  for (const std::uint32_t root : runtime_roots_) {
    if (context == Tree::kRoot || context == tree_[root].parent) subtract(values, read(root));
  }
  return values;
}

std::uint16_t Costs::id_of(Cost cost) const {
  const bool inclusive = cost == Cost::Inclusive;
  if (const auto id = instance_id(metric(), inclusive ? Scope::Execution : Scope::Function)) {
    return *id;
  }
  throw InputError((database_.folder() / "meta.db").string() + " gives the metric '" +
                   metric().name + "' no " + (inclusive ? "inclusive" : "exclusive") +
                   " cost; choose another metric, or make the database again with hpcprof");
}

void Costs::add_up() {
  const database::ProfileReader& profiles = database_.profiles();
  const ContextsById contexts{tree_};
  const auto inclusive_sum = sum_id(metric(), Scope::Execution);
  const auto exclusive_sum = sum_id(metric(), Scope::Function);
  if (inclusive_sum && exclusive_sum && covers_all(profiles, selection_)) {
    contexts.add(profiles.values(0, *inclusive_sum), inclusive_);
    contexts.add(profiles.values(0, *exclusive_sum), exclusive_);
    return;
  }
  for (const Identity& identity : selection_.profiles) {
    contexts.add(profiles.values(identity.profile, id_of(Cost::Inclusive)), inclusive_);
    contexts.add(profiles.values(identity.profile, id_of(Cost::Exclusive)), exclusive_);
  }
}

void Costs::set_runtime_threads_apart() {
  tree_.for_each_child(Tree::kRoot, [&](std::uint32_t entry) {
    double apart = 0;
    tree_.for_each_child(entry, [&](std::uint32_t child) {
      if (tree_.place(child).name != database::kRuntimeThreadName) return;
      runtime_roots_.push_back(child);
      apart += inclusive_[child];
      std::fill(inclusive_.begin() + child, inclusive_.begin() + tree_.end(child), 0);
      std::fill(exclusive_.begin() + child, exclusive_.begin() + tree_.end(child), 0);
    });
    inclusive_[entry] = remainder_of(inclusive_[entry], apart);
    set_apart_ += apart;
  });
  inclusive_[Tree::kRoot] = remainder_of(total(), set_apart_);
}

}  // namespace culprit::query
