#include "hpcrun/launcher/metrics/metric_options.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "common/base/error.h"
#include "common/base/processor_model.h"
#include "common/base/text.h"
#include "hpcrun/launcher/counters/counter_option.h"
#include "hpcrun/launcher/counters/listing.h"
#include "hpcrun/launcher/launch_filters.h"
#include "hpcrun/launcher/metrics/cpu_passes.h"
#include "hpcrun/launcher/metrics/cuda_name.h"
#include "hpcrun/launcher/metrics/metric_list.h"
#include "hpcrun/protocol/metric_plan.h"

namespace culprit::launcher {
namespace {

using namespace protocol;
using record::Backend;
using record::KernelKind;

std::uint64_t kinds_in(GpuOptions& options) {
  return Fields{options[kKindsOption].c_str()}.number();
}

// Marked regions are measured whenever anything is.
void add_metrics(std::string_view list, std::uint64_t kinds, GpuOptions& options) {
  std::string& names = options[kMetricsOption];
  for (const std::string& name : parse_metric_list(list))
    names += (names.empty() ? "" : "+") + name;
  options[kKindsOption] = std::to_string(kinds_in(options) | kinds | bit_of(KernelKind::Host));
}

[[noreturn]] void refuse_unknown(const std::string& name) {
  const std::string thing = "unknown metric '" + printable(name.substr(0, 100)) + "'";
  std::error_code means_no;
  if (std::filesystem::is_regular_file(name, means_no))
    throw UsageError(thing + "; to read the names in that file, write '@" + printable(name) + "'");
  const std::vector<std::string> counters = counter_names_like(name);
  std::vector<std::string_view> names;
  for (const record::WordEntry& word : record::kVocabulary) names.push_back(word.name);
  names.insert(names.end(), counters.begin(), counters.end());
  throw UsageError(thing + suggestion(name, names, "'hpcrun -L' lists the metrics and counters"));
}

// NVIDIA's names have the form unit__counter.
CpuMetric checked_metric(const std::string& name, std::uint64_t kinds) {
  if (name.find("__") == name.npos || to_ascii(name) != name) {
    const std::optional<CpuMetric> metric = find_cpu_metric(name);
    return metric ? *metric : (refuse_unknown(name), CpuMetric{});
  }
  if ((kinds & bit_of(KernelKind::Cuda)) == 0) {
    throw UsageError("metric '" + name +
                     "' is one of CUDA's, which is not measured; add -e gpu=cuda");
  }
  return {.name = checked_cuda_name(name), .text = "only NVIDIA's GPUs have it"};
}

std::vector<CpuMetric> checked_metrics(std::string& names, std::uint64_t kinds) {
  std::vector<CpuMetric> metrics;
  std::vector<std::string_view> seen;
  for (Fields list{names.c_str()}; !list.at_end();) {
    const std::string_view name = list.text('+');
    if (std::ranges::count(seen, name) != 0) continue;
    if (seen.size() == kMostMetrics) {
      throw UsageError("hpcrun takes at most " + std::to_string(kMostMetrics) +
                       " metrics at once; measure the others in a second run");
    }
    seen.push_back(name);
    CpuMetric metric = checked_metric(std::string{name}, kinds);
    if (std::ranges::count(metrics, metric.name, &CpuMetric::name) == 0)
      metrics.push_back(std::move(metric));
  }
  names.clear();
  for (const CpuMetric& metric : metrics) names += (names.empty() ? "" : "+") + metric.name;
  return metrics;
}

}  // namespace

void parse_metrics_suffix(std::string_view rest, Backend backend, GpuOptions& options) {
  add_metrics(rest.substr(rest.starts_with('=') ? 1 : 0),
              bit_of(backend == Backend::Cuda ? KernelKind::Cuda : KernelKind::OpenCl), options);
}

void choose_metrics(const Arguments& arguments, Choice& choice) {
  GpuOptions& options = choice.gpu_options;
  for (const std::string& patterns : arguments.all("--kernels")) choose_kernels(patterns, options);
  for (const std::string& ranges : arguments.all("--launches")) choose_launches(ranges, options);
  const std::uint64_t per_pass = arguments.number("--metrics-per-pass", 1, UINT32_MAX).value_or(0);
  const std::uint64_t replay_bytes = arguments.size("--replay-memory").value_or(0);
  std::vector<std::string> lists = arguments.all("--metrics");
  const char* variable = std::getenv(kMetricsVariable);
  if (lists.empty() && !options.contains(kMetricsOption) && variable != nullptr &&
      *variable != '\0')
    lists.emplace_back(variable);
  // The bits of the back ends are those of their kinds.
  for (const std::string& list : lists)
    add_metrics(list, choice.backends | bit_of(KernelKind::OpenMp), options);
  if (!options.contains(kMetricsOption)) {
    if (per_pass + replay_bytes == 0) return;
    throw UsageError(std::string{per_pass != 0 ? "--metrics-per-pass" : "--replay-memory"} +
                     " needs metrics; add some, as in --metrics time+flops");
  }
  plan_cpu_passes(checked_metrics(options[kMetricsOption], kinds_in(options)), per_pass,
                  fit_together, options);
  if (per_pass != 0) options[kPerPassOption] = std::to_string(per_pass);
  if (replay_bytes != 0) options[kReplayMemoryOption] = std::to_string(replay_bytes);
  options[kProcessorOption] = processor_model();
  choice.backends |= bit_of(record::kHostBackend);
}

std::string list_metrics() {
  std::string text = "\nMetrics of kernels, for --metrics; any counter's name works too\n";
  for (const record::WordEntry& word : record::kVocabulary) {
    const CpuMetric metric = find_cpu_metric(std::string{word.name}).value_or(CpuMetric{});
    const bool is_missing = metric.origin == record::Origin::Unavailable;
    text +=
        listing_line(word.name, std::string{word.about} + (is_missing ? " (not on this CPU)" : ""));
  }
  return text;
}

}  // namespace culprit::launcher
