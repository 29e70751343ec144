#include "hpcprof/passes.h"

#include <algorithm>
#include <future>

#include "common/base/collective.h"
#include "common/base/messages.h"
#include "common/base/text.h"
#include "common/database/write/meta_file.h"
#include "common/database/writer.h"
#include "common/measurement/folder.h"
#include "common/record/checksum.h"
#include "hpcprof/kernels/features.h"
#include "hpcprof/listing/listing.h"
#include "hpcprof/merge/blame_pass.h"
#include "hpcprof/merge/clocks.h"
#include "hpcprof/merge/health.h"
#include "hpcprof/merge/identities.h"
#include "hpcprof/run/memory_shares.h"
#include "hpcprof/tree/unify.h"
#include "hpcprof/write/destination.h"
#include "hpcprof/write/profiles.h"
#include "hpcprof/write/sources.h"

namespace culprit::hpcprof {
namespace {

namespace fs = std::filesystem;

// On the disk that the database will be on, whose own folder may not have a name yet.
fs::path scratch_folder(const Request& request) {
  std::error_code means_no;
  fs::path folder = request.output ? request.output->parent_path() : "";
  while (folder.has_relative_path() && !is_directory(folder, means_no))
    folder = folder.parent_path();
  return folder.empty() ? "." : folder;
}

database::Metadata begin_metadata(const Metrics& metrics, const Request& request,
                                  const database::RunFacts& facts) {
  database::Metadata metadata;
  metadata.title =
      request.title.value_or(std::string{facts.command.empty() ? "" : base_name(facts.command[0])});
  metadata.description =
      (facts.gpu.is_imported ? "Imported by Culprit: " : "Measured with Culprit: ") +
      counted(facts.threads, "thread") + " in " + counted(facts.processes, "process", "processes") +
      " on " + counted(facts.hosts.size(), "host") + ".";
  metadata.id_kinds = Identities::kinds();
  metadata.metrics = database::standard_metrics(metrics.names, request.statistics);
  return metadata;
}

// What only the first rank knows, once all logs are read.
struct Whole {
  Whole(std::span<Process> processes, const Request& request)
      : output{request.output ? *request.output
                              : default_destination(request.inputs[0], processes[0].facts)},
        destination{output},
        identities{processes},
        metrics{processes},
        facts{describe_run(processes, align_clocks(processes))},
        plans{plan_processes(processes, metrics)} {
    facts.hosts = identities.hosts();
    metadata = begin_metadata(metrics, request, facts);
  }

  void report(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      warn(warning);
      facts.warnings.push_back(warning);
    }
  }

  fs::path output;
  Destination destination;
  Identities identities;
  Metrics metrics;
  database::RunFacts facts;
  std::vector<ProcessPlan> plans;  // by process
  database::Metadata metadata;
  RecoveredCode code;
  Expansion expansion;
  database::Listing listing;
};

// Every rank goes through every pass.
class Passes {
 public:
  Passes(Request request, Team& team) : request_{std::move(request)}, team_{team} {
    request_.recovery.jobs = request_.jobs;
    for (const fs::path& input : request_.inputs)
      request_.recovery.measurements.push_back(measurement::folder_of(input));
  }

  Outcome run() {
    constexpr std::pair<std::string_view, void (Passes::*)()> kPasses[] = {
        {"list", &Passes::list},
        {"read", &Passes::read},
        {"unify", &Passes::unify_paths},
        {"structure", &Passes::recover_structure},
        {"expand", &Passes::expand_paths},
        {"blame", &Passes::blame},
        {"count", &Passes::count},
        {"profiles", &Passes::write},
        {"transpose", &Passes::transpose},
        {"listing", &Passes::list_code},
        {"kernels", &Passes::finish_kernels},
        {"finish", &Passes::finish}};
    PassClock clock{[&] { return team_.sent_bytes(); }};
    for (const auto& [name, pass] : kPasses) {
      clock.begin(name);
      (this->*pass)();
    }
    std::vector<PassCosts> costs = gather(team_, clock.finish());
    if (!whole_) return {};
    return {whole_->output, std::move(whole_->facts), std::move(costs)};
  }

 private:
  void list() {
    if (team_.is_first()) {
      require_place(request_.output);
      hpcstruct::unused_structure_files({}, request_.recovery);  // throws if one is unusable
    }
    share_ = share_logs(request_.inputs, request_.jobs, team_);
  }

  void read() {
    survey_ = survey(share_, request_, scratch_folder(request_), team_);
    if (team_.is_first()) {
      whole_ = std::make_unique<Whole>(survey_.processes, request_);
      whole_->facts.unselected_processes = survey_.unselected;
      whole_->report(survey_.warnings);
      for (const auto& [problem, processes] : whole_->facts.gpu.problems) warn(problem);
      folder_ = whole_->destination.temporary();
    }
    broadcast(team_, folder_);
    plans_ = scatter(team_, plans_by_reader());
  }

  [[nodiscard]] std::vector<std::vector<ProcessPlan>> plans_by_reader() const {
    std::vector<std::vector<ProcessPlan>> plans(team_.size());
    for (unsigned rank = 0; whole_ && rank < team_.size(); ++rank)
      plans[rank].resize(share_.starts[rank + 1] - share_.starts[rank]);
    for (std::size_t i = 0; i < survey_.processes.size(); ++i) {
      const std::size_t log = survey_.processes[i].log;
      const unsigned rank = share_.reader_of(log);
      plans[rank][log - share_.starts[rank]] = whole_->plans[i];
    }
    return plans;
  }

  void unify_paths() { unified_step_ = unify(survey_.paths, team_); }

  void recover_structure() {
    RecoveredCode code = recover_code(*survey_.paths, request_.recovery, team_);
    if (!whole_) return;
    whole_->report(code.warnings);
    if (!code.hint.empty()) say(code.hint);
    whole_->code = std::move(code);
  }

  void expand_paths() {
    if (whole_) {
      whole_->expansion = expand(*survey_.paths, whole_->code.structures, whole_->metadata);
      whole_->report(copy_sources(whole_->metadata.files, whole_->expansion.origins,
                                  whole_->facts.last_start_ns, request_.recovery.replacements,
                                  folder_));
      target_ = target_for(survey_.processes, whole_->metrics, whole_->metadata,
                           whole_->expansion.context_of_step);
    }
    broadcast(team_, target_);
  }

  void blame() {
    std::span<const ProcessPlan> plans;
    if (whole_) plans = whole_->plans;
    BlameOutcome outcome = blame_hosts({request_, share_, target_, plans, folder_}, survey_, team_);
    step_weights_ = std::move(outcome.by_step);
    kernel_notes_ = std::move(outcome.notes);
    if (!whole_) return;
    const auto identify = [&](std::size_t process, database::DeviceFacts& device) {
      device.host = whole_->identities.host_of(process);
      device.number = whole_->identities.device_of(process, device.identity);
    };
    add_facts(outcome.gpu, identify, whole_->facts.gpu);
    whole_->facts.mpi = std::move(outcome.mpi);
    whole_->report(outcome.warnings);
  }

  [[nodiscard]] ProfileWork profile_work() const {
    return {*survey_.drafts, unified_step_, plans_, target_, request_.jobs};
  }

  void count() {
    ProfileCounts counts = count_profiles(profile_work());
    add_totals(counts.by_step, step_weights_);
    reduce(team_, step_weights_, add_totals);
    const database::TeamWriter::Setting setting{folder_, target_.contexts.size(), target_.is_traced,
                                                request_.jobs,
                                                MemoryShares{request_.memory_limit}.writer};
    writer_ = std::make_unique<database::TeamWriter>(team_, setting, std::move(counts.sizes),
                                                     std::move(counts.columns));
  }

  void write() {
    write_profiles(profile_work(), *writer_);
    // Deleting a spool's file can wait for the disk, for seconds.
    drafts_deleted_ =
        std::async([drafts = std::move(survey_.drafts)]() mutable { drafts.reset(); });
  }

  void transpose() { writer_->transpose(); }

  void list_code() {
    if (!whole_) return;
    whole_->listing =
        make_listing({*survey_.paths, whole_->code.structures, whole_->expansion, whole_->metadata,
                      step_weights_, target_.weights_per_unit, request_.recovery});
  }

  void finish_kernels() {
    if (!whole_ || kernel_notes_.empty()) return;
    const std::uint32_t checksum = record::checksum(database::encode_meta_file(whole_->metadata));
    whole_->report(
        finish_features(std::move(kernel_notes_),
                        {folder_, whole_->metadata, checksum, whole_->expansion.file_indices,
                         survey_.processes, request_.recovery}));
  }

  void finish() {
    if (!whole_) return;
    const auto identity_of = [&](std::uint32_t profile) {
      const auto after =
          std::ranges::upper_bound(whole_->plans, profile, {}, &ProcessPlan::first_profile);
      const std::size_t index = after - 1 - whole_->plans.begin();
      const Process& process = survey_.processes[index];
      const std::uint32_t own = profile - whole_->plans[index].first_profile;
      return own < process.threads() ? whole_->identities.of_thread(index, own)
                                     : whole_->identities.of_stream(
                                           index, process.gpu.streams[own - process.threads()]);
    };
    writer_->finish(whole_->metadata, request_.statistics, identity_of, whole_->facts,
                    &whole_->listing);
    whole_->destination.commit();
  }

  Request request_;
  Team& team_;
  LogShare share_;
  Survey survey_;
  std::unique_ptr<Whole> whole_;
  std::string folder_;              // the database's, until it is finished
  std::vector<ProcessPlan> plans_;  // by the logs of the share
  std::vector<std::uint32_t> unified_step_;
  Target target_;
  // After `count`, on the first rank: the weight of each step of the paths in each event's metric,
  // over all profiles.
  Totals step_weights_;
  std::vector<KernelNote> kernel_notes_;
  std::unique_ptr<database::TeamWriter> writer_;
  std::future<void> drafts_deleted_;
};

}  // namespace

Outcome build_database(const Request& request, Team& team) {
  Outcome outcome;
  team.run([&] { outcome = Passes{request, team}.run(); });
  return outcome;
}

}  // namespace culprit::hpcprof
