#include "common/database/waiting_code.h"

#include <catch2/catch.hpp>

#include "common/database/metadata.h"

using namespace culprit;
using database::ThreadState;

namespace {

// Each frame is a function and its module, the outermost first.
ThreadState state_at(const std::vector<std::pair<std::string, std::string>>& path) {
  database::Metadata metadata;
  metadata.contexts.resize(1);
  for (std::uint32_t depth = 0; const auto& [name, module] : path) {
    metadata.modules.push_back("/lib/" + module);
    metadata.functions.push_back({name, depth});
    metadata.contexts.push_back(
        {.parent = depth, .kind = database::ContextKind::Function, .function = depth});
    ++depth;
  }
  return database::states_of_contexts(metadata).back();
}

}  // namespace

TEST_CASE("a thread waits in MPI's blocking calls, at OpenMP's barriers, and for other threads") {
  CHECK(state_at({{"MPI_Allreduce", "libmpi.so"}, {"opal_progress", "libopen-pal.so"}}) ==
        ThreadState::Communicating);
  CHECK(state_at({{"pmpi_waitall_", "libmpi_mpifh.so"}}) == ThreadState::Communicating);
  CHECK(state_at({{"MPI_File_write", "libmpi.so"}}) == ThreadState::Working);
  CHECK(state_at({{"GOMP_parallel", "libgomp.so.1"}, {"syscall", "libc.so.6"}}) ==
        ThreadState::Waiting);
  CHECK(state_at({{"GOMP_parallel", "libgomp.so.1"},
                  {"solve._omp_fn.0", "app"},
                  {"read", "libc.so.6"}}) == ThreadState::Working);
  CHECK(state_at({{"pthread_join", "libc.so.6"}, {"futex_wait", "libc.so.6"}}) ==
        ThreadState::Waiting);
}

TEST_CASE("names alone do not make a wait") {
  CHECK(state_at({{"mpi_gather_forces", "app"}}) == ThreadState::Working);
  CHECK(state_at({{"sem_wait_for_data", "app"}}) == ThreadState::Working);
  for (const char* call : {"MPI_Alloc_mem", "MPI_Reduce_local", "MPI_Send_init"}) {
    CHECK(state_at({{call, "libmpi.so"}}) == ThreadState::Working);
  }
  for (const char* call : {"MPI_Comm_split", "ompi_mpi_finalize"}) {
    CHECK(state_at({{call, "libmpi.so"}}) == ThreadState::Communicating);
  }
  CHECK(state_at({{"___pthread_cond_wait", "libc.so.6"}}) == ThreadState::Waiting);
}

TEST_CASE("a stub does what its caller does, whatever it jumps to") {
  for (const char* stub : {"MPI_Barrier@plt", "std::thread::join()@plt"}) {
    CHECK(state_at({{"main", "app"}, {stub, "app"}}) == ThreadState::Working);
  }
  CHECK(state_at({{"gomp_barrier_wait", "libgomp.so.1"}, {"syscall@plt", "libgomp.so.1"}}) ==
        ThreadState::Waiting);
  CHECK(state_at({{"MPI_Barrier", "libmpi.so"}, {"opal_progress@plt", "libmpi.so"}}) ==
        ThreadState::Communicating);
}

TEST_CASE("the OpenMP runtime in one of Python's wheels has a hash in its name") {
  CHECK(state_at({{"gomp_barrier_wait", "libgomp-a34b3233.so.1"}}) == ThreadState::Waiting);
  CHECK(state_at({{"launch", "libomptarget.so"}}) == ThreadState::Working);
}

TEST_CASE("a frame that names no function does what its caller does") {
  database::Metadata metadata;
  metadata.contexts = {{}, {.parent = 0, .kind = database::ContextKind::Function}};
  CHECK(database::states_of_contexts(metadata).back() == ThreadState::Working);
}
