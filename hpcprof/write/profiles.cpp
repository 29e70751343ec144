#include "hpcprof/write/profiles.h"

#include "common/base/error.h"
#include "common/base/parallel.h"
#include "hpcprof/merge/metrics.h"
#include "hpcprof/merge/propagate.h"
#include "hpcprof/merge/timeline.h"

namespace culprit::hpcprof {
namespace {

struct Profile {
  std::vector<database::Value> values;
  std::vector<database::TraceSample> trace;
};

// What all logs are measured against.
struct Target {
  const PathTree& paths;
  std::span<const std::uint32_t> context_of_step;
  std::span<const database::Context> contexts;
  std::vector<std::string> metrics;
};

std::vector<Profile> profiles_of(const Process& process, const Target& target) {
  const measurement::Log log = measurement::read_log(process.path, process.used_bytes);
  if (log.used_bytes != process.used_bytes || log.threads.size() != process.threads.size() ||
      log.process.start_unix_ns != process.facts.start_unix_ns) {
    throw InputError(process.path.string() + " was replaced while it was being read; try again");
  }
  std::vector<std::uint32_t> metric_of_event;
  std::vector<double> scales(target.metrics.size(), 1);
  for (const measurement::Event& event : process.facts.events) {
    metric_of_event.push_back(metric_of(event, target.metrics));
    scales[metric_of_event.back()] = weights_per_unit(event);
  }

  std::vector<Profile> profiles;
  for (const auto& [number, thread] : log.threads) {
    auto context_of_node =
        target.paths.find(log, thread, process.threads[profiles.size()].is_runtime);
    for (std::uint32_t& step : context_of_node) step = target.context_of_step[step];
    std::vector<Measured> measured;
    measured.reserve(thread.counts.size());
    for (const measurement::Count& count : thread.counts) {
      measured.push_back({context_of_node[count.node], metric_of_event[count.event], count.weight});
    }
    Profile& profile = profiles.emplace_back();
    profile.values = propagate(measured, target.contexts, scales);
    profile.trace = timeline(log.process, thread, context_of_node);
  }
  return profiles;
}

}  // namespace

void write_profiles(const Survey& survey, const Identities& identities,
                    std::span<const std::uint32_t> context_of_step,
                    const database::Metadata& metadata, unsigned jobs, database::Writer& writer) {
  const Target target{survey.paths, context_of_step, metadata.contexts,
                      metric_names(survey.processes)};
  // Enough to keep the threads busy when logs differ in size.
  const std::size_t batch_size = 8 * std::size_t{jobs};
  for (std::size_t first = 0; first < survey.processes.size(); first += batch_size) {
    std::vector<std::vector<Profile>> batch(std::min(batch_size, survey.processes.size() - first));
    parallel_for(batch.size(), jobs, [&](std::size_t i, unsigned) {
      batch[i] = profiles_of(survey.processes[first + i], target);
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      for (std::size_t thread = 0; const Profile& profile : batch[i]) {
        writer.add_profile(identities.of(first + i, thread++), profile.values, profile.trace);
      }
    }
  }
}

}  // namespace culprit::hpcprof
