// Where a process stands in a parallel job, as its launcher says in the environment. No MPI is
// needed, and the answer is there before MPI_Init.
#pragma once

#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "hpcrun/protocol/environment.h"

namespace culprit::protocol {

struct Launcher {
  std::string_view rank;
  std::array<std::string_view, 2> ranks;  // the first that is set has their number
  // These are equal in all ranks of one run. If the first is set, they tell it from other runs.
  std::array<std::string_view, 4> run;
};

// The innermost launcher comes first: mpirun inside a Slurm job leaves Slurm's variables set, but
// they then describe its own daemons.
inline constexpr Launcher kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     {"OMPI_COMM_WORLD_SIZE"},
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMIX_RANK", {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"}, {"PMIX_NAMESPACE", "SLURM_RESTART_COUNT"}},
    {"PALS_RANKID", {"PMI_SIZE"}, {"PALS_APID"}},
    {"PMI_RANK", {"PMI_SIZE"}, {"PMI_JOBID", "PMI_SIZE", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"}},
    {"PMI_ID", {"PMI_SIZE"}, {"PMI_JOBID", "PMI_SIZE"}},
    {"ALPS_APP_PE", {}, {"ALPS_APP_ID"}},
    {"SLURM_PROCID",
     {"SLURM_STEP_NUM_TASKS"},
     {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"}},
};

struct Placement {
  const Launcher* launcher = nullptr;  // null for a process on its own
  std::uint32_t rank = 0;
  std::uint32_t ranks = 0;  // 0 if the launcher does not say
};

inline Placement find_placement(const Environment& environment) {
  for (const Launcher& launcher : kLaunchers) {
    const auto rank = environment.number(launcher.rank);
    if (!rank) continue;
    const auto ranks = environment.number(launcher.ranks[0]);
    return {&launcher, *rank, ranks.value_or(environment.number(launcher.ranks[1]).value_or(0))};
  }
  return {};
}

// The batch system's id for the job, or empty.
inline std::string_view find_job(const Environment& environment) {
  for (const char* name : {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "COBALT_JOBID"}) {
    const std::string_view job = environment[name];
    if (!job.empty()) return job;
  }
  return {};
}

// The host's name, made fit to name its subfolder. The result refers to `system`.
inline std::string_view find_host(utsname& system) {
  if (uname(&system) != 0 || system.nodename[0] == '\0') return "unnamed";
  const std::string_view name = system.nodename;
  std::replace(system.nodename, system.nodename + name.size(), '/', '_');
  if (name[0] == '.') system.nodename[0] = '_';
  return name;
}

// A log's name is this, the rank and a dot for a process that has a rank.
inline constexpr std::string_view kRankLogPrefix = "rank-";

}  // namespace culprit::protocol
