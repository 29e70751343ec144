#include "hpcview/query/overview.h"

#include <algorithm>
#include <set>

#include "hpcview/query/metrics.h"

namespace culprit::query {
namespace {

// HPCToolkit does not record its timers' period. Its default gives samples of 5 to 6 ms.
constexpr double kUsualTimerSeconds = 0.006;

void add_times(const database::Database& database, Overview& overview) {
  const auto& traces = database.traces();
  if (overview.facts) {
    overview.start_ns = overview.facts->start_ns;
    overview.elapsed_seconds = overview.facts->elapsed_seconds;
  } else if (traces && traces->earliest_ns() < traces->latest_ns()) {
    overview.start_ns = traces->earliest_ns();
    overview.elapsed_seconds =
        1e-9 * static_cast<double>(traces->latest_ns() - traces->earliest_ns());
  }
}

std::optional<double> complete_share_of_cost(const Costs& costs) {
  if (costs.total() <= 0) return std::nullopt;
  double partial = 0;
  costs.tree().for_each_child(Tree::kRoot, [&](std::uint32_t entry) {
    if (costs.tree()[entry].entry_type == database::EntryType::Unknown) {
      partial += costs.inclusive(entry);
    }
  });
  return remainder_of(costs.total(), partial) / costs.total();
}

std::string why_unavailable(const Overview& overview) {
  const std::string file{database::kRunFactsFile};
  if (overview.facts) return "this metric is not a sampled event";
  if (!overview.facts_fault.empty()) return file + " cannot be used";
  return "the database has no " + file;
}

}  // namespace

Overview read_overview(const database::Database& database, const std::vector<Identity>& profiles) {
  Overview overview;
  try {
    overview.facts = database.read_run_facts();
  } catch (const InputError& error) {
    overview.facts_fault = error.what();
  }
  std::set<std::uint64_t> hosts;
  for (const Identity& identity : profiles) {
    if (identity.host) hosts.insert(*identity.host);
    ++(identity.is_stream ? overview.streams : overview.threads);
  }
  overview.hosts = overview.facts ? overview.facts->hosts.size() : hosts.size();
  overview.ranks = ranks_among(profiles).size();
  add_times(database, overview);
  return overview;
}

Health health_of(const Overview& overview, const Costs& costs) {
  const MetricName name = split_metric_name(costs.metric().name);
  Health health{.complete_share = complete_share_of_cost(costs),
                .sample_weight = name.is_timer() ? kUsualTimerSeconds : 0};
  if (overview.facts) {
    for (const database::EventFacts& event : overview.facts->events) {
      if (event.metric == costs.metric().name) health.event = event;
    }
  }
  if (!health.event) {
    health.unavailable = why_unavailable(overview);
    return health;
  }
  const database::EventFacts& event = *health.event;
  if (event.samples == 0) return health;
  const auto samples = static_cast<double>(event.samples);
  health.complete_share = 1 - static_cast<double>(total_count(event.partial)) / samples;
  health.sample_weight = name.in_seconds() && event.delivered_hz > 0
                             ? 1 / event.delivered_hz
                             : metric_totals(costs.database())[costs.selection().metric] / samples;
  return health;
}

std::uint64_t total_count(const std::vector<database::CountByCause>& counts) {
  std::uint64_t total = 0;
  for (const database::CountByCause& entry : counts) total += entry.count;
  return total;
}

}  // namespace culprit::query
