#include "common/database/waiting_code.h"

#include <algorithm>
#include <optional>

#include "common/base/text.h"
#include "common/database/metadata.h"
#include "common/record/openmp.h"

namespace culprit::database {
namespace {

// How the calls begin that wait for other ranks, after "MPI_" and in lower case.
constexpr std::string_view kMpiWaits[] = {"allgather",
                                          "allreduce",
                                          "alltoall",
                                          "barrier",
                                          "bcast",
                                          "cart_create",
                                          "cart_sub",
                                          "comm_accept",
                                          "comm_connect",
                                          "comm_create",
                                          "comm_disconnect",
                                          "comm_dup",
                                          "comm_split",
                                          "dist_graph_create",
                                          "exscan",
                                          "file_open",
                                          "finalize",
                                          "gather",
                                          "graph_create",
                                          "improbe",
                                          "intercomm_",
                                          "iprobe",
                                          "mprobe",
                                          "mrecv",
                                          "neighbor",
                                          "probe",
                                          "recv",
                                          "reduce",
                                          "rsend",
                                          "scan",
                                          "scatter",
                                          "send",
                                          "ssend",
                                          "test",
                                          "wait",
                                          "win_allocate",
                                          "win_complete",
                                          "win_create",
                                          "win_fence",
                                          "win_flush",
                                          "win_free",
                                          "win_lock",
                                          "win_start",
                                          "win_unlock",
                                          "win_wait"};

// MPI_Finalize may jump to these, and so be missing from the stack.
constexpr std::string_view kMpiEndings[] = {"ompi_mpi_finalize", "MPII_Finalize"};

// Without leading underscores.
constexpr std::string_view kThreadWaits[] = {"GI___lll_lock_wait",
                                             "cnd_timedwait",
                                             "cnd_wait",
                                             "lll_lock_wait",
                                             "new_sem_wait",
                                             "pthread_barrier_wait",
                                             "pthread_cond_clockwait",
                                             "pthread_cond_timedwait",
                                             "pthread_cond_wait",
                                             "pthread_join",
                                             "sem_clockwait",
                                             "sem_timedwait",
                                             "sem_wait",
                                             "thrd_join",
                                             "std::__atomic_futex_unsigned_base::_M_futex_wait",
                                             "std::condition_variable::wait",
                                             "std::thread::join"};

constexpr std::string_view kSystemLibraries[] = {"libc.", "libc-", "libpthread", "[vdso]"};

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// The prefixes MPI_ and PMPI_ are reserved, but a program may have an mpi_gather_forces. So the
// Fortran names count only in MPI's library.
bool is_mpi_wait(std::string_view name, std::string_view module) {
  if (starts_with_any(name, kMpiEndings)) return true;
  if (name.starts_with('P') || name.starts_with('p')) name.remove_prefix(1);
  if (!name.starts_with("MPI_") && !(name.starts_with("mpi_") && module.starts_with("libmpi")))
    return false;
  const std::string call = lower_case(std::string{name.substr(4)});
  const auto has = [&](std::string_view part) { return call.find(part) != call.npos; };
  return starts_with_any(call, kMpiWaits) && !has("_init") && !has("_local") && !has("_keyval") &&
         !has("_errhandler");
}

// None for a function that does whatever its caller wanted.
std::optional<ThreadState> state_in(const Function& function, const Metadata& metadata) {
  if (is_stub(function.name)) return std::nullopt;
  const std::string_view module =
      function.module == kNone ? "" : base_name(metadata.modules[function.module]);
  if (is_mpi_wait(function.name, module)) return ThreadState::Communicating;
  // The runtime's frames are left where OpenMP was not measured. A thread in one of them is between
  // two pieces of work, and nearly always at a barrier.
  if (record::is_openmp_runtime(module) || record::is_openmp_wait(function.name))
    return ThreadState::Waiting;
  std::string_view name = function.name;
  name.remove_prefix(std::min(name.size(), name.find_first_not_of('_')));
  const bool is_system = starts_with_any(module, kSystemLibraries);
  if ((is_system || name.starts_with("std::")) && starts_with_any(name, kThreadWaits))
    return ThreadState::Waiting;
  return is_system ? std::nullopt : std::optional{ThreadState::Working};
}

}  // namespace

std::vector<ThreadState> states_of_contexts(const Metadata& metadata) {
  std::vector<std::optional<ThreadState>> of_function;
  for (const Function& function : metadata.functions)
    of_function.push_back(state_in(function, metadata));
  std::vector<ThreadState> states;
  for (const Context& context : metadata.contexts) {
    const ThreadState above =
        context.parent == kNone ? ThreadState::Working : states[context.parent];
    const bool is_call = context.kind == ContextKind::Function &&
                         context.relation == Relation::Call && context.function != kNone;
    states.push_back(is_call && above != ThreadState::Communicating
                         ? of_function[context.function].value_or(above)
                         : above);
  }
  return states;
}

}  // namespace culprit::database
