#include "hpcprof/ingest/survey.h"

#include <algorithm>
#include <mutex>

#include "common/base/error.h"
#include "common/base/messages.h"
#include "common/base/parallel.h"
#include "common/measurement/folder.h"
#include "hpcprof/ingest/consistency.h"

namespace culprit::hpcprof {
namespace {

namespace fs = std::filesystem;

struct LogPath {
  fs::path path;
  std::size_t input;
};

std::vector<LogPath> list_logs(std::span<const fs::path> inputs,
                               std::vector<std::string>& warnings) {
  std::vector<LogPath> logs;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    try {
      for (const fs::path& path : measurement::find_logs(inputs[input]))
        logs.push_back({path, input});
    } catch (const InputError& error) {
      if (inputs.size() == 1) throw;
      warnings.emplace_back(error.what());
    }
  }
  return logs;
}

void append(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
  warnings.insert(warnings.end(), more.begin(), more.end());
}

void read_logs(const std::vector<LogPath>& logs, unsigned jobs, Survey& result) {
  std::vector<std::optional<Process>> processes(logs.size());
  std::vector<std::string> warnings(logs.size());
  std::mutex paths_lock;
  parallel_for(logs.size(), jobs, [&](std::size_t i, unsigned) {
    try {
      const measurement::Log log = measurement::read_log(logs[i].path);
      warnings[i] = measurement::damage_warning(logs[i].path, log);
      Process& process = processes[i].emplace(summarise(log));
      process.path = logs[i].path;
      process.input = logs[i].input;
      const std::lock_guard hold{paths_lock};
      for (auto summary = process.threads.begin(); const auto& [number, thread] : log.threads) {
        result.paths.add(log, thread, summary++->is_runtime);
      }
    } catch (const InputError& error) {
      warnings[i] = std::string{error.what()} + "; left out";
    }
  });
  append(result.warnings, abridged(warnings, "log"));
  for (std::optional<Process>& process : processes) {
    if (process) result.processes.push_back(std::move(*process));
  }
}

void put_in_profile_order(std::vector<Process>& processes) {
  const auto key_of = [](const Process& process) {
    const measurement::ProcessFacts& facts = process.facts;
    return std::tuple{facts.rank.value_or(UINT32_MAX), std::string_view{facts.host},
                      ~process.weight(), facts.start_monotonic_ns, facts.pid};
  };
  std::ranges::stable_sort(processes, {}, key_of);
}

}  // namespace

Survey survey(std::span<const fs::path> inputs, unsigned jobs) {
  Survey result;
  read_logs(list_logs(inputs, result.warnings), jobs, result);
  if (result.processes.empty()) {
    for (const std::string& warning : result.warnings) warn(warning);
    throw InputError("there is no usable log in " +
                     (inputs.size() == 1 ? inputs[0].string() : "the inputs") +
                     "; measure again with this version's hpcrun");
  }
  append(result.warnings, drop_duplicates(result.processes));
  put_in_profile_order(result.processes);
  append(result.warnings, check_runs(result.processes, inputs));
  return result;
}

}  // namespace culprit::hpcprof
