#include "hpcrun/gpu/lifetime.h"

#include "hpcrun/core/gpu/names.h"
#include "hpcrun/core/log/process_log.h"
#include "hpcrun/core/message.h"

namespace culprit::gpu {
namespace {

using namespace core;

std::atomic<bool> has_said_why_stopped = false;

}  // namespace

void report_problem(const char* text) {
  write_to_log([&](Encoder& encoder) { encoder.gpu().add_problem(text); });
  say_once_in_run(text, {text});
}

void stop_in_child_of_fork() {
  unlock_names();
  if (gpu_state.is_in_use.exchange(false)) is_stopped = true;
  gpu_state.finished = gpu_state.lost_records = gpu_state.lost_instants = 0;
}

void note_unrecorded_call() {
  if (is_recording()) {
    ++gpu_state.lost_records;
  } else if (!has_said_why_stopped.exchange(true)) {
    constexpr char kWhy[] =
        "a process that was forked after its parent had started the GPU uses it too; its GPU work "
        "is not measured. Fork before the first GPU call, or exec in the child";
    report_problem(kWhy);
  }
}

}  // namespace culprit::gpu
