#include "hpcprof/cli/command.h"

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "common/base/command.h"
#include "common/base/error.h"
#include "common/base/messages.h"
#include "common/base/parallel.h"
#include "common/base/progress.h"
#include "common/base/text.h"
#include "hpcprof/cli/values.h"
#include "hpcprof/passes.h"
#include "hpcstruct/recover.h"

namespace culprit::hpcprof {
namespace {

constexpr std::string_view kStatistics[] = {"sum", "normal", "extrema", "stats"};

constexpr Option kOptions[] = {
    {"--output", "-o", "DIR",
     "Write the database to DIR, which must be new or empty. The default\n"
     "is hpctoolkit-PROGRAM-database[-JOBID]."},
    {"--jobs", "-j", "N",
     "Use N threads in each process. The default is one for each\n"
     "processor that it has to itself, up to 16."},
    {"--memory-limit", "", "SIZE",
     "Hold at most SIZE of values, such as 512M, in each process, and\n"
     "the rest on disk. The tree comes on top. The default is 1G."},
    {"--only-exe", "", "NAME", "Take only the processes of this executable. May be repeated."},
    {"--ranks", "", "LIST", "Take only these ranks: 0-3,7, or 0-1023:64 for every 64th."},
    {"--structure", "-S", "FILE", "Use structure from 'hpcstruct BINARY'. May be repeated."},
    {"--replace-prefix", "-R", "OLD=NEW",
     "Look under NEW for binaries and sources that were under OLD.\n"
     "May be repeated."},
    {"--metric", "-M", "STATS",
     "The statistics over profiles besides the sum: normal (mean,\n"
     "deviation, variation), extrema, stats (all), or sum (no others).",
     kStatistics},
    {"--name", "-n", "TITLE", "Give the database a title. The default is the program's name."},
    {"--title", "", "TITLE", "The same as --name."},
    {"--time", "", "", "Print the time and memory of each pass, and of each rank."},
};

constexpr std::string_view kAlwaysWritten = "this version always writes the whole database";
constexpr std::string_view kOverwritesNothing =
    "hpcprof overwrites nothing; remove the old database";

constexpr RefusedOption kRefused[] = {
    {"--include", "-I", "say where the files have moved with -R OLD=NEW"},
    {"--force", "", kOverwritesNothing},
    {"--force", "-O", kOverwritesNothing},
    {"--format", "-f", "the database always has format 4.0"},
    {"--dry-run", "-Q", kAlwaysWritten},
    {"--no-thread-local", "", kAlwaysWritten},
    {"--no-traces", "", kAlwaysWritten},
    {"--no-source", "", kAlwaysWritten},
    {"--metric-db", "", kAlwaysWritten},
    {"--dwarf-max-size", "", "only the debug information that samples need is read"},
    {"--ignore-structs", "", "remove structs/ from the measurements instead"},
    {"--foreign", "", "run hpcstruct on the measurements before moving them"},
    {"--verbose", "-v", "all warnings are printed already"},
    {"--quiet", "-q", "messages go to standard error, which you can redirect"},
};

constexpr std::string_view kAbout =
    "Merges what hpcrun measured into a database, with loops, inlined calls, lines and copies\n"
    "of the sources. An input is a measurement folder, one log, or a trace of PyTorch's profiler\n"
    "(.json or .json.gz) or a folder of them. Then run hpcview. Under mpirun or srun,\n"
    "hpcprof-mpi shares the work among its ranks, and writes the same database.";

// A link or a script may have another name than the executable, and the user may know either.
bool is_named(const Process& process, std::string_view name) {
  const std::vector<std::string>& command = process.facts.command;
  return base_name(process.program) == base_name(name) ||
         (!command.empty() && base_name(command[0]) == base_name(name));
}

std::function<bool(const Process&)> selection_of(const Arguments& arguments) {
  std::optional<RankChoice> ranks;
  if (arguments.has("--ranks")) ranks.emplace(arguments.all("--ranks"));
  const std::vector<std::string> names = arguments.all("--only-exe");
  for (const std::string& name : names) {
    if (!base_name(name).empty()) continue;
    throw UsageError("option '--only-exe' takes the name of an executable, not '" + name + "'");
  }
  return [ranks, names](const Process& process) {
    const std::optional<std::uint32_t>& rank = process.facts.rank;
    const auto is_its = [&](const std::string& name) { return is_named(process, name); };
    return (!ranks || (rank && ranks->has(*rank))) &&
           (names.empty() || std::ranges::any_of(names, is_its));
  };
}

// A thread that could not open a log or a binary would take it for a faulty one, and leave it out.
unsigned within_file_limit(unsigned jobs) {
  constexpr rlim_t kShared = 16;    // the standard streams, the database's files and the spools
  constexpr rlim_t kPerThread = 4;  // a binary, its debug files and its place in the cache
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return jobs;
  return std::clamp<rlim_t>((std::max(files.rlim_cur, kShared) - kShared) / kPerThread, 1, jobs);
}

Request request_of(const Arguments& arguments, unsigned default_jobs) {
  if (arguments.operands.empty()) {
    throw UsageError("no measurements given; name the folder that hpcrun wrote");
  }
  Request request;
  request.inputs.assign(arguments.operands.begin(), arguments.operands.end());
  request.output = arguments.last("--output");
  request.title = arguments.has("--name") ? arguments.last("--name") : arguments.last("--title");
  request.jobs = within_file_limit(arguments.number("--jobs", 1, kMostJobs).value_or(default_jobs));
  request.selects = selection_of(arguments);
  request.memory_limit = arguments.size("--memory-limit").value_or(request.memory_limit);
  if (arguments.has("--metric")) request.statistics = parse_statistics(arguments.all("--metric"));
  request.recovery.cache = hpcstruct::default_cache();
  for (const std::string& file : arguments.all("--structure")) {
    if (std::error_code means_no; !std::filesystem::is_regular_file(file, means_no))
      throw InputError("cannot use " + file +
                       ": there is no such file; -S takes one that 'hpcstruct BINARY' wrote");
    request.recovery.structure_files.emplace_back(file);
  }
  for (const std::string& text : arguments.all("--replace-prefix"))
    request.recovery.replacements.push_back(hpcstruct::parse_replacement(text));
  return request;
}

// hpcrun overwrites nothing, so after a second run the usual name still leads to the first.
void mention_later_run(const std::filesystem::path& input) {
  const std::string folder = input.has_filename() ? input : input.parent_path();
  std::string latest;
  std::error_code means_no;
  for (int number = 2;; ++number) {
    const std::filesystem::path next = folder + "." + std::to_string(number);
    if (!exists(next / record::kRunFile, means_no)) break;
    latest = next;
  }
  if (!latest.empty()) say("a later run is in " + latest + "; this is the one in " + folder);
}

void announce(const Outcome& outcome, const Arguments& arguments) {
  if (arguments.has("--time")) std::ranges::for_each(cost_table(outcome.costs), say);
  std::uint64_t profiles = outcome.facts.threads;
  for (const auto& device : outcome.facts.gpu.devices) profiles += device.streams;
  say("wrote " + outcome.database.string() + " (" + counted(profiles, "profile") +
      "); explore it with 'hpcview', or read it with 'hpcview report'");
}

// The first rank meets the same errors and reports them. Its status is the launcher's: a rank that
// failed too would make Slurm print a line for it.
int run_silently(const Command& command, std::span<const char* const> words, Team& team,
                 unsigned default_jobs) try {
  hide_progress();
  set_command_name(command.name);
  const Arguments arguments = parse_arguments(command, words);
  if (!arguments.has("--help") && !arguments.has("--version"))
    build_database(request_of(arguments, default_jobs), team);
  return 0;
} catch (const UsageError&) {
  return 0;
} catch (const InputError&) {
  return 0;
}

}  // namespace

std::uint64_t launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return parse_unsigned(value).value_or(1);
  }
  return 1;
}

int run_hpcprof(std::string_view name, int argc, char** argv, Team& team, unsigned default_jobs) {
  // A limit on file sizes then fails a write as a full disk does, and we can clean up.
  std::signal(SIGXFSZ, SIG_IGN);
  const Command command{name, "[OPTION]... MEASUREMENTS...", kAbout, kOptions, kRefused};
  if (!team.is_first()) return run_silently(command, {argv + 1, argv + argc}, team, default_jobs);
  return run_command(command, argc, argv, [&](const Arguments& arguments) {
    const Request request = request_of(arguments, default_jobs);
    if (team.size() == 1 && launched_ranks() > 1) {
      warn("the launcher started " + counted(launched_ranks(), "rank") +
           ", and each works alone; to share the work among them, use hpcprof-mpi");
    }
    if (request.inputs.size() == 1) mention_later_run(request.inputs[0]);
    announce(build_database(request, team), arguments);
    return 0;
  });
}

}  // namespace culprit::hpcprof
