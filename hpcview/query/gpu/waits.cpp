#include "hpcview/query/gpu/waits.h"

#include <algorithm>

#include "common/base/bytes.h"
#include "common/base/files.h"
#include "common/database/waits_file.h"

namespace culprit::query {
namespace {

using Links = std::map<std::pair<std::uint32_t, std::uint32_t>, WaitLink>;

double in_seconds(std::uint64_t ns) { return 1e-9 * static_cast<double>(ns); }

std::vector<WaitLink> longest_first(std::vector<WaitLink> links) {
  std::ranges::stable_sort(links, std::greater{}, &WaitLink::seconds);
  return links;
}

std::vector<WaitLink> longest_first(const Links& links) {
  std::vector<WaitLink> list;
  for (const auto& [key, link] : links) list.push_back(link);
  return longest_first(std::move(list));
}

// Goes through the file once, and keeps only sums and the longest waits.
class Scan {
 public:
  Scan(const GpuRun& run, std::size_t longest_count) : run_{run}, longest_count_{longest_count} {}

  void add(const database::Wait& wait) {
    const Identity& thread = profile(wait.profile);
    const std::uint32_t call = context(wait.context);
    for (const database::WaitEdge& edge : wait.edges) {
      const Identity& stream = profile(edge.profile);
      const bool is_other_rank = stream.rank != thread.rank;
      if (run_.is_selected(thread)) add(of_threads_, call, edge, is_other_rank);
      if (run_.is_selected(stream)) add(of_operations_, call, edge, is_other_rank);
    }
    if (run_.is_selected(thread)) keep_if_long(wait, call, thread);
  }

  void hand_over(Waits& waits) {
    waits.of_threads = longest_first(of_threads_);
    waits.of_operations = longest_first(of_operations_);
    waits.longest = std::move(longest_);
  }

 private:
  // The file does not count the summary profile.
  [[nodiscard]] const Identity& profile(std::uint32_t number) const {
    const Identity* found = run_.identity(std::uint64_t{number} + 1);
    if (found == nullptr) throw FormatError("it names a profile that the database does not have");
    return *found;
  }

  [[nodiscard]] std::uint32_t context(std::uint32_t id) const {
    const std::uint32_t found = run_.context_with_id(id);
    if (found == kNone) throw FormatError("it names a context that the database does not have");
    return run_.tree().frame(found);
  }

  void add(Links& links, std::uint32_t call, const database::WaitEdge& edge, bool is_other_rank) {
    const std::uint32_t operation = context(edge.context);
    WaitLink& link =
        links.try_emplace({call, operation}, WaitLink{call, operation, 0, 0, 0}).first->second;
    const double seconds = in_seconds(edge.blamed_ns);
    link.seconds += seconds;
    if (!edge.is_awaited) link.unawaited_seconds += seconds;
    if (is_other_rank) link.other_rank_seconds = link.other_rank_seconds.value_or(0) + seconds;
  }

  void keep_if_long(const database::Wait& wait, std::uint32_t call, const Identity& thread) {
    SingleWait single{call, thread, wait.start_ns, in_seconds(wait.length_ns),
                      in_seconds(wait.stall_ns)};
    const auto at =
        std::ranges::upper_bound(longest_, single.seconds, std::greater{}, &SingleWait::seconds);
    if (static_cast<std::size_t>(at - longest_.begin()) >= longest_count_) return;
    std::map<std::uint32_t, double> blames;
    for (const database::WaitEdge& edge : wait.edges) {
      const double blame = blames[edge.context] += in_seconds(edge.blamed_ns);
      if (blame <= single.operation_seconds) continue;
      single.operation = context(edge.context);
      single.operation_seconds = blame;
    }
    longest_.insert(at, single);
    if (longest_.size() > longest_count_) longest_.pop_back();
  }

  const GpuRun& run_;
  std::size_t longest_count_;
  Links of_threads_, of_operations_;
  std::vector<SingleWait> longest_;
};

void read_file_of_waits(const GpuRun& run, std::size_t longest_count, Waits& waits) {
  const std::filesystem::path path = run.database().folder() / database::kWaitsFile;
  waits.fault = database::try_side_file(path, [&] {
    const MappedFile file{path};
    Scan scan{run, longest_count};
    database::for_each_wait(file.bytes(), [&](const database::Wait& wait) { scan.add(wait); });
    scan.hand_over(waits);
  });
}

void read_facts(const GpuRun& run, Waits& waits) {
  std::vector<WaitLink> links;
  for (const database::WaitCause& cause : run.facts().wait_causes) {
    const std::uint32_t wait = run.context_with_id(cause.wait);
    const std::uint32_t operation = run.context_with_id(cause.operation);
    if (wait == kNone || operation == kNone) {
      waits.fault =
          std::string{database::kRunFactsFile} + " names a context that the database does not have";
      continue;
    }
    const bool is_own_rank = run.teams().size() == 1 || cause.unawaited_seconds <= 0;
    links.push_back({run.tree().frame(wait), run.tree().frame(operation), cause.seconds,
                     cause.unawaited_seconds, is_own_rank ? std::optional{0.0} : std::nullopt});
  }
  waits.of_threads = waits.of_operations = longest_first(std::move(links));
}

std::vector<WaitPath> paths_of(const GpuRun& run) {
  std::vector<WaitPath> paths;
  for (std::uint32_t context = Tree::kRoot + 1; context < run.tree().size(); ++context) {
    if (!run.tree().is_frame(context)) continue;
    const auto at = [&](GpuMetric metric) { return run.exclusive(metric, context); };
    const WaitPath path{context, at(GpuMetric::WaitCount), at(GpuMetric::CpuIdle),
                        at(GpuMetric::SyncStall), at(GpuMetric::SyncUnknown)};
    if (path.count > 0 || path.seconds() > 0) paths.push_back(path);
  }
  std::ranges::stable_sort(paths, std::greater{}, &WaitPath::seconds);
  return paths;
}

}  // namespace

Waits waits_of(const GpuRun& run, std::size_t longest_count) {
  if (!run.has_blame()) return {};
  Waits waits{.paths = paths_of(run)};
  // The facts are sums over all ranks, and so say nothing of one among several.
  const bool is_one_of_several = run.rank() && run.teams().size() > 1;
  if (!is_one_of_several) read_facts(run, waits);
  const bool needs_ranks =
      (is_one_of_several && !run.facts().wait_causes.empty()) ||
      std::ranges::any_of(waits.of_threads, [](auto& link) { return !link.other_rank_seconds; });
  if (needs_ranks || (longest_count > 0 && !waits.paths.empty())) {
    read_file_of_waits(run, longest_count, waits);
  }
  return waits;
}

}  // namespace culprit::query
