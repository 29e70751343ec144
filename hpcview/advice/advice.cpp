#include "hpcview/advice/advice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "common/base/bytes.h"
#include "common/base/files.h"
#include "common/database/stalls_file.h"
#include "hpcview/advice/caveats.h"
#include "hpcview/advice/from_tree.h"
#include "hpcview/advice/optimisers.h"
#include "hpcview/advice/program_costs.h"
#include "hpcview/query/names.h"

namespace culprit::advice {
namespace {

using database::KernelStalls;
using query::GpuMetric;
using query::Operation;

// Of each multiprocessor, on every device that can be sampled.
constexpr std::uint32_t kSchedulers = 4;

database::Stalls read_stalls(const database::Database& database, std::vector<Caveat>& caveats) {
  const std::filesystem::path path = database.folder() / database::kStallsFile;
  if (std::error_code means_no; !exists(path, means_no)) return {};
  database::Stalls stalls;
  const std::string fault = database::try_side_file(
      path, [&] { stalls = database::decode_stalls(read_file(path), database.meta_checksum()); });
  if (!fault.empty()) caveats.push_back({"damaged", "The stalls are left out: " + fault + "."});
  for (database::Stalls::File& file : stalls.files) {
    if (file.in_metadata >= database.metadata().files.size()) file.in_metadata = kNone;
  }
  return stalls;
}

double most_lost_of(const database::Stalls& stalls) {
  return stalls.full_buffers > 0 ? HUGE_VAL : static_cast<double>(stalls.dropped_samples);
}

template <typename Whole>
Whole rounded(double value) {
  return value > 0 && value < static_cast<double>(Whole{} - 1) / 2
             ? static_cast<Whole>(std::round(value))
             : 0;
}

class Adviser {
 public:
  Adviser(const query::GpuRun& run, const Request& request, const database::Stalls& stalls,
          Advice& advice)
      : run_{run},
        request_{request},
        most_lost_{most_lost_of(stalls)},
        advice_{advice},
        operations_{operations_of(run)},
        trees_{run, advice.files},
        costs_{run, stalls.timed} {
    for (const Operation& operation : operations_) {
      if (operation.kind == query::OperationKind::Kernel)
        kernel_at_[operation.context] = &operation;
    }
  }

  void add_kernels(std::vector<KernelStalls> sampled) {
    std::map<std::string, std::vector<std::uint32_t>> by_name;
    std::set<std::uint32_t> claimed;
    std::vector<std::vector<std::uint32_t>> roots(sampled.size());
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      for (const std::uint32_t id : sampled[i].contexts) {
        if (const auto context = run_.context_with_id(id); context != kNone)
          roots[i].push_back(context);
      }
      claimed.insert(roots[i].begin(), roots[i].end());
    }
    for (const auto& [context, operation] : kernel_at_) {
      if (!claimed.contains(context))
        by_name[full_name(run_.tree().place(context))].push_back(context);
    }
    // Launches that got no sample, or those of a run with probes, may have paths of their own.
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      if (const auto others = by_name.extract(sampled[i].name))
        roots[i].insert(roots[i].end(), others.mapped().begin(), others.mapped().end());
      const Basis basis = sampled[i].why_no_code.empty() ? Basis::Instructions : Basis::Addresses;
      add({.stalls = std::move(sampled[i]), .basis = basis}, roots[i]);
    }
    for (const auto& [name, contexts] : by_name) add_from_tree(name, contexts);
  }

  [[nodiscard]] bool has_counts() const { return trees_.has_metric("GPTX:LAUNCHES"); }

 private:
  void add_from_tree(const std::string& name, std::span<const std::uint32_t> roots) {
    KernelAdvice kernel{.stalls = {.name = name, .functions = {{name}}}};
    for (const std::uint32_t root : roots) {
      kernel.stalls.contexts.push_back(run_.tree()[root].id);
      add_launches(*kernel_at_.at(root), kernel.stalls);
    }
    std::ranges::stable_sort(kernel.stalls.launches, std::greater{}, &Launches::nanoseconds);
    trees_.add_stalls(roots, kernel.stalls);
    if (!kernel.stalls.edges.empty()) kernel.basis = Basis::Lines;
    add(std::move(kernel), roots);
  }

  // Means over one path's launches.
  void add_launches(const Operation& operation, KernelStalls& kernel) const {
    const double count = operation.count.value.value_or(0);
    if (count < 1) return;
    const auto whole = [](const query::Figure& it) {
      return rounded<std::uint32_t>(it.value.value_or(0));
    };
    const auto mean = [&](GpuMetric it) {
      return whole({run_.exclusive(it, operation.context) / count});
    };
    kernel.launches.push_back(
        {.count = rounded<std::uint64_t>(count),
         .nanoseconds = rounded<std::uint64_t>(1e9 * operation.seconds.value.value_or(0)),
         .blocks = whole(operation.blocks),
         .block_threads = whole(operation.block_threads),
         .registers = whole(operation.registers),
         .shared_bytes = whole(operation.shared_bytes),
         .resident_warps = mean(GpuMetric::ResidentWarps)});
    kernel.device.most_warps = std::max(kernel.device.most_warps, mean(GpuMetric::MostWarps));
    kernel.device.schedulers = kSchedulers;
  }

  void add(KernelAdvice kernel, std::span<const std::uint32_t> roots) {
    if (kernel.stalls.name.find(request_.kernel) == std::string::npos) return;
    CountsByLine counts = trees_.counts_of(roots);
    if (kernel.basis == Basis::Nothing && !counts.empty()) kernel.basis = Basis::Counts;
    const Profile profile{kernel.stalls, advice_.files, kernel.basis, std::move(counts),
                          most_lost_};
    kernel.samples = profile.total();
    kernel.latency_samples = profile.latency();
    for (std::size_t index = 0; index < database::kStallClasses; ++index) {
      const auto stall = static_cast<StallClass>(index);
      if (profile.of(stall).all > 0)
        kernel.classes.push_back({stall, profile.of(stall).all / profile.total()});
    }
    std::ranges::stable_sort(kernel.classes, std::greater{}, &ClassShare::share);
    kernel.caveats = caveats_of(profile, advice_.reasons);
    kernel.suggestions = suggestions_for(profile, request_.least_speedup);
    add_costs(roots, kernel);
    advice_.kernels.push_back(std::move(kernel));
  }

  void add_costs(std::span<const std::uint32_t> roots, KernelAdvice& kernel) const {
    std::vector<const Operation*> paths;
    for (const std::uint32_t root : roots) {
      if (kernel_at_.contains(root)) paths.push_back(kernel_at_.at(root));
    }
    if (paths.empty()) return;
    std::ranges::sort(paths);  // as `operations_`: the longest first
    costs_.add_to(kernel, paths);
  }

  const query::GpuRun& run_;
  const Request& request_;
  double most_lost_;
  Advice& advice_;
  const std::vector<Operation> operations_;
  std::map<std::uint32_t, const Operation*> kernel_at_;
  KernelTrees trees_;
  ProgramCosts costs_;
};

}  // namespace

Advice advise(const database::Database& database, const Request& request) {
  const query::Tree tree{database.metadata()};
  const query::Overview overview = query::read_overview(database, query::read_identities(database));
  const query::GpuRun run{database, tree, overview, std::nullopt};
  Advice advice{.title = database.metadata().title};
  if (run.elapsed_seconds() > 0) advice.elapsed_seconds = run.elapsed_seconds();
  const auto add_caveats = [&](const std::vector<Caveat>& more) {
    advice.caveats.insert(advice.caveats.end(), more.begin(), more.end());
  };
  database::Stalls stalls = read_stalls(database, advice.caveats);
  if (stalls.timed.nanoseconds > 0)
    advice.elapsed_seconds = 1e-9 * static_cast<double>(stalls.timed.nanoseconds);
  std::error_code means_no;
  const bool is_sampled = exists(database.folder() / database::kStallsFile, means_no);
  add_caveats(losses_of(stalls));
  for (const database::CountByCause& problem : run.facts().problems)
    advice.caveats.push_back({"not_measured", problem.cause});
  advice.files = std::move(stalls.files);
  advice.reasons = std::move(stalls.reasons);
  Adviser adviser{run, request, stalls, advice};
  adviser.add_kernels(std::move(stalls.kernels));
  share_costs_among_variants(advice.kernels);
  std::ranges::stable_sort(advice.kernels, std::greater{}, [](const KernelAdvice& it) {
    return std::tuple{it.blame_seconds, it.seconds, it.samples};
  });
  if (advice.kernels.empty() && !request.kernel.empty()) return advice;
  if (!advice.kernels.empty() && !run.has_blame()) {
    advice.caveats.push_back(
        {"no_blame",
         "The database has no blame, so kernels are ranked by their own time, and what the "
         "program would gain is unknown."});
  }
  if (is_sampled && !stalls.timed.are_plain) {
    advice.caveats.push_back(
        {"sampled_blame",
         "Sampling makes the CPU wait for every kernel, so each one's blame is its whole time. To "
         "rank by what the program really waits for, give hpcprof a run without ',pc' too."});
  }
  add_caveats(what_to_measure(advice.kernels, adviser.has_counts(), is_sampled));
  return advice;
}

}  // namespace culprit::advice
