#include "hpcprof/ingest/thread_role.h"

#include <algorithm>

#include "common/base/text.h"

namespace culprit::hpcprof {
namespace {

using namespace measurement;

// How the names of MPI's libraries begin, and those of the network layers below it.
constexpr std::string_view kRuntimeLibraries[] = {
    "libevent",    "libfabric",   "libibverbs", "libmpi.", "libmpi_", "libmpich",
    "libopen-pal", "libopen-rte", "libpals",    "libpmi",  "libpsm",  "librdmacm",
    "libucp.",     "libucs.",     "libuct.",    "mca_"};

bool slept_throughout(const Thread& thread) {
  // Waking a thread for a sample costs it up to this much.
  constexpr double kSampleCostUs = 50;
  constexpr double kMostAwake = 0.02;
  double samples = 0;
  for (const Count& count : thread.counts) samples += static_cast<double>(count.samples);
  const auto life_us = static_cast<double>(thread.facts.latest_us - thread.facts.start_us);
  return samples > 0 &&
         static_cast<double>(thread.facts.cpu_us) - samples * kSampleCostUs < kMostAwake * life_us;
}

}  // namespace

bool is_runtime_thread(const Log& log, const Thread& thread) {
  const auto in_program = [&](const Frame& frame) {
    return frame.module >= record::kFirstModule && log.modules.at(frame.module).is_program;
  };
  const Frame& start = thread.facts.start_routine;
  if (thread.facts.is_main || start.module < record::kFirstModule || in_program(start) ||
      std::ranges::any_of(thread.nodes, in_program, &Node::frame)) {
    return false;
  }
  const std::string_view library = base_name(log.modules.at(start.module).binary.path);
  const auto begins_name = [&](std::string_view prefix) { return library.starts_with(prefix); };
  return std::ranges::any_of(kRuntimeLibraries, begins_name) || slept_throughout(thread);
}

}  // namespace culprit::hpcprof
