#include "hpcview/query/account/zones.h"

#include <algorithm>

#include "common/database/waiting_code.h"
#include "common/record/openmp.h"
#include "hpcview/query/names.h"

namespace culprit::query {
namespace {

// Either call may jump into the library, and so be missing from the stack.
constexpr std::string_view kMpiLife[] = {"MPI_Init",         "MPI_Init_thread",  "MPI_Finalize",
                                         "ompi_mpi_init",    "MPII_Init_thread", "MPII_Finalize",
                                         "ompi_mpi_finalize"};

Zone zone_by_name(std::string_view name) {
  if (name == database::kRuntimeThreadName) return Zone::Helper;
  if (record::is_openmp_wait(name)) return Zone::OpenMpWait;
  if (name.starts_with("PMPI_")) name.remove_prefix(1);
  if (std::ranges::count(kMpiLife, name) > 0) return Zone::MpiLife;
  return is_mpi_call(name) ? Zone::Mpi : Zone::Work;
}

}  // namespace

std::vector<Zone> zones_of(const GpuRun& run) {
  using database::ThreadState;
  const Tree& tree = run.tree();
  const std::vector<ThreadState> states = database::states_of_contexts(tree.metadata());
  const std::vector<double> gpu_waits = run.own(GpuMetric::WaitCount);
  const std::vector<double> mpi_waits = run.own(GpuMetric::MpiWait);
  const std::vector<double> transfers = run.own(database::kMpiTransferName);
  std::vector<Zone> zones(tree.size());
  for (std::uint32_t context = Tree::kRoot + 1; context < tree.size(); ++context) {
    const Zone above = zones[tree[context].parent];
    Zone& zone = zones[context];
    // A runtime of threads may call the program back.
    if (above != Zone::Work && above != Zone::ThreadWait) {
      zone = above;
      continue;
    }
    if (tree.is_frame(context)) zone = zone_by_name(tree.place(context).name);
    if (zone != Zone::Work) continue;
    if (states[context] == ThreadState::Communicating ||
        mpi_waits[context] + transfers[context] > 0) {
      zone = Zone::Mpi;
    } else if (gpu_waits[context] > 0) {
      zone = Zone::GpuWait;
    } else if (states[context] == ThreadState::Waiting) {
      zone = Zone::ThreadWait;
    }
  }
  return zones;
}

}  // namespace culprit::query
