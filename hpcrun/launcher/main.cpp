// hpcrun checks its arguments, prepares the folder and the environment, and becomes the program.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "common/base/command.h"
#include "common/base/messages.h"
#include "hpcrun/core/message.h"
#include "hpcrun/core/modules/executable.h"
#include "hpcrun/launcher/call_events.h"
#include "hpcrun/launcher/event_option.h"
#include "hpcrun/launcher/gpu_plugins.h"
#include "hpcrun/launcher/metrics/metric_options.h"
#include "hpcrun/launcher/preload.h"
#include "hpcrun/launcher/program.h"
#include "hpcrun/launcher/run_folder.h"
#include "hpcrun/launcher/share.h"

namespace culprit::launcher {
namespace {

constexpr std::string_view kCommonEvents[] = {
    "CPUTIME",       "REALTIME",        "IO",        "MEMLEAK",  "cycles",
    "instructions",  "page-faults",     "mpi",       "gpu=cuda", "gpu=cuda,pc",
    "gpu=cuda,inst", "gpu=cuda,phases", "gpu=opencl"};
constexpr std::string_view kUnwinders[] = {"cached", "libunwind"};

constexpr Option kOptions[] = {
    {"--event", "-e", "EVENT",
     "Measure EVENT: CPUTIME (the default), REALTIME, a perf or PAPI event,\n"
     "IO, MEMLEAK, mpi, gpu=cuda or gpu=opencl; -L lists them. Add @PERIOD, in\n"
     "microseconds for a timer, or @fRATE in hertz. Repeatable. With no -e:\n"
     "CPUTIME@f200 and both kinds of GPU.",
     kCommonEvents},
    {"--trace", "-t", "", "Also record when each sample was taken."},
    {"--output", "-o", "DIR",
     "Write into DIR, which must not hold another run. The default is\n"
     "hpctoolkit-PROGRAM-measurements[-JOBID]."},
    {"--delay-sampling", "-ds", "",
     "Measure nothing until the program calls hpctoolkit_sampling_start."},
    {"--process-fraction", "-f", "SHARE", "Measure only that share of the ranks, as 0.1 or 1/10."},
    {"--process-fraction", "-fp", "SHARE", "The same."},
    {"--memleak-prob", "-mp", "CHANCE",
     "Let MEMLEAK follow each block with that chance, and scale up."},
    {"--metrics", "", "LIST",
     "Measure each kernel, marked region and OpenMP region: as in\n"
     "time+flops+bytes-read, or @FILE with a name on each line. The\n"
     "default is $CULPRIT_METRICS."},
    {"--kernels", "", "NAMES",
     "Probe or measure only kernels with one of NAME+... in their names."},
    {"--launches", "", "NUMBERS", "And only these launches of each, as in 1-3+7+10-."},
    {"--metrics-per-pass", "", "N", "Collect at most N metrics in one run of a kernel."},
    {"--replay-memory", "", "SIZE",
     "Replay a kernel only if a copy of its memory takes at most SIZE, such as 512M."},
    {"--unwinder", "", "NAME",
     "cached (the default), or libunwind for a second opinion. libunwind\n"
     "is slower, and can deadlock a program that loads libraries.",
     kUnwinders},
    {"--list-events", "-L", "", "List the events; with a word after it, all counters so named."},
};

constexpr std::string_view kNotNeeded = "Culprit does not need it, so leave it out";

constexpr RefusedOption kRefused[] = {
    {"--only-local-ranks", "-olr", "use -f to measure a share of the ranks"},
    {"--count", "-c", "give the period with the event, as in -e CPUTIME@5000"},
    {"--ttrace", "-tt", "use -t"},
    {"--attribution", "-a", "samples always go to their native call path"},
    {"--no-unwind", "-nu", "samples always go to their whole call path"},
    {"--retain-recursion", "-r", "recursion is always kept, so leave it out"},
    {"--merge-threads", "-m", "each thread always has a profile of its own"},
    {"--omp-serial-only", "", "all threads are always sampled"},
    {"--debug", "-d", "attach a debugger to the running program instead"},
    {"--dynamic-debug", "-dd", kNotNeeded},
    {"--monitor-debug", "-md", kNotNeeded},
    {"--audit-debug", "-ad", kNotNeeded},
    {"--control-knob", "-ck", kNotNeeded},
    {"--jobs-symtab", "-js", kNotNeeded},
    {"--memsize", "-ms", kNotNeeded},
    {"--low-memsize", "-lm", kNotNeeded},
    {"--disable-auditor", "", kNotNeeded},
    {"--disable-auditor-got-rewriting", "", kNotNeeded},
    {"--enable-auditor", "", kNotNeeded},
    {"--disable-gprof", "", kNotNeeded},
    {"--namespace-single", "", kNotNeeded},
    {"--namespace-multiple", "", kNotNeeded},
    {"--rocprofiler-path", "", "this version does not measure AMD GPUs"},
};

constexpr Command kCommand{
    .name = "hpcrun",
    .usage = "[OPTION]... [--] PROGRAM [ARGUMENT]...",
    .about =
        "Runs PROGRAM and samples the call paths of all its threads and child processes.\n"
        "For a parallel job put it after the launcher: srun hpcrun ./app. Then run hpcprof.",
    .options = kOptions,
    .refused = kRefused,
    .options_end_at_first_operand = true};

std::string events_for_agent(const Choice& choice) {
  std::string list;
  for (const protocol::Event& event : choice.events) write_event(event, list);
  return list;
}

void set_or_clear(const char* variable, const std::string& value) {
  if (value.empty()) {
    unsetenv(variable);
  } else {
    setenv(variable, value.c_str(), 1);
  }
}

// Returns only if that failed.
int become(const std::string& program, const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(program.c_str(), words.data());
  const int error = errno;
  say("cannot run '" + command[0] + "': " +
      (error == ENOENT ? "its interpreter is missing; check its first line"
                       : std::strerror(error)));
  return error == ENOENT ? 127 : 126;
}

void warn_unmeasured(const std::string& program, std::string_view why) {
  // Standard error may be a file at its limit, and the signal for that must not end the job.
  const auto before = std::signal(SIGXFSZ, SIG_IGN);
  warn(program + " runs unmeasured: " + std::string{why});
  std::signal(SIGXFSZ, before);
}

int measure(const Arguments& arguments) {
  using namespace protocol;
  Choice choice = parse_events(arguments.all("--event"));
  if (const auto chance = arguments.last("--memleak-prob")) {
    follow_blocks_by_chance(choice.events, parse_share("-mp", *chance));
  }
  choose_metrics(arguments, choice);
  const std::string gpu_options = options_for_agent(choice.gpu_options);
  const auto fraction = arguments.last("--process-fraction");
  const std::uint64_t share = fraction ? parse_share("-f", *fraction) : record::kWhole;
  const std::string unwinder = arguments.choice("--unwinder", kUnwinders).value_or("cached");
  if (arguments.operands.empty()) throw UsageError("no program to run; try 'hpcrun ./app'");
  const std::string program = find_program(arguments.operands[0]);
  const std::filesystem::path agent = find_agent();
  require_plugins(choice, agent.parent_path());
  const Run run = identify_run(Environment{environ});
  std::filesystem::path folder;
  try {
    folder = claim_folder(arguments.last("--output"), program, run);
  } catch (const NoRoom& problem) {
    if (run.placement.rank == 0) warn_unmeasured(program, problem.what());
    return become(program, arguments.operands);
  }

  const core::Obstacle obstacle = core::obstacle_to_measuring(AT_FDCWD, program.c_str());
  if (obstacle != core::Obstacle::None) {
    // The ranks may run different programs, so this cannot be left to the first.
    core::set_run_folder(folder.c_str());
    if (run.placement.launcher == nullptr || core::is_first_to_say(program))
      warn_unmeasured(program, core::text_of(obstacle));
    // A static program gets the variables all the same, as its children can be measured.
    if (obstacle != core::Obstacle::Static) return become(program, arguments.operands);
  }
  for (const std::string& problem : choice.problems) {
    if (run.placement.rank == 0) warn(problem);
  }
  if (run.placement.launcher == nullptr && !record::is_measured_rank(getpid(), share))
    warn("without a launcher -f goes by process ids, and leaves this one out; omit it to measure " +
         program);
  setenv(kFolderVariable, folder.c_str(), 1);
  setenv(kRunVariable, run.name.c_str(), 1);
  setenv(kLaunchVariable, run.launch.c_str(), 1);
  setenv(kEventsVariable, events_for_agent(choice).c_str(), 1);
  setenv(kTraceVariable, arguments.has("--trace") ? "1" : "", 1);
  setenv(kUnwinderVariable, unwinder.c_str(), 1);
  set_or_clear(kDelayVariable, arguments.has("--delay-sampling") ? "1" : "");
  set_or_clear(kShareVariable, fraction ? std::to_string(share) : "");
  set_or_clear(kGpuOptionsVariable, gpu_options);
  preload(agent);
  preload_wrappers(choice.events, agent.parent_path());
  for (const std::string& problem : offer_plugins(choice, agent.parent_path())) {
    if (run.placement.rank == 0) warn(problem);
  }
  const int status = become(program, arguments.operands);
  release_folder(folder, run);
  return status;
}

int run(const Arguments& arguments) try {
  if (!arguments.has("--list-events")) return measure(arguments);
  std::fputs(list_events(built_backends(find_agent().parent_path()), arguments.operands).c_str(),
             stdout);
  return 0;
} catch (const CannotRun& error) {
  say(error.what());
  return error.status;
}

}  // namespace
}  // namespace culprit::launcher

int main(int argc, char** argv) {
  return culprit::run_command(culprit::launcher::kCommand, argc, argv, culprit::launcher::run);
}
