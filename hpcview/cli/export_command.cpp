#include "hpcview/cli/export_command.h"

#include "common/base/command.h"
#include "hpcview/cli/measurements.h"
#include "hpcview/cli/options.h"
#include "hpcview/export/export.h"

namespace culprit::cli {
namespace {

using exports::Format;

// Small enough to send by mail. A browser cannot hold a text of much more than twice the most.
constexpr std::uint64_t kUsualPageBytes = 10'000'000;
constexpr std::uint64_t kMostPageBytes = 200 << 20;

constexpr Option kOptions[] = {
    {"--format", "", "FORMAT",
     "html: the viewer as one file, which needs no server\n"
     "pprof: for 'go tool pprof'\n"
     "folded: for flamegraph.pl\n"
     "speedscope: for speedscope\n"
     "callgrind: for KCachegrind and callgrind_annotate\n"
     "csv: the whole tree, for spreadsheets and scripts\n"
     "perfetto: the traces, for Perfetto and Chrome\n"
     "otf2: the traces, for Vampir; the output is a folder",
     exports::kFormatNames},
    {"--output", "-o", "FILE",
     "Where to write; - is standard output.\nA name that ends in .gz is compressed."},
    {"--metric", "", "NAME",
     "The metric that comes first, and for folded the only one.\n"
     "The default is the main one for time."},
    {"--rank", "", "N", "Export only this rank."},
    {"--runtime-threads", "", "", "Keep the helper threads of runtimes such as MPI."},
    {"--size", "", "SIZE", "The most that html may take; the default is 10MB."},
};

constexpr Command kCommand{.name = "hpcview export",
                           .usage = "--format FORMAT -o FILE [OPTION]... DATABASE",
                           .about = "Writes a self-contained page, or a file for another tool.",
                           .options = kOptions};

void refuse_idle_options(const Arguments& arguments, Format format) {
  if (arguments.has("--size") && format != Format::Html) {
    throw UsageError("option '--size' needs '--format html'; the other formats are never pruned");
  }
  if (arguments.has("--metric") && (format == Format::Perfetto || format == Format::Otf2)) {
    throw UsageError("option '--metric' does not go with a format for traces, which show time");
  }
}

int export_database(const Arguments& arguments) {
  const auto format = chosen<Format>(arguments, "--format", exports::kFormatNames);
  const std::string output = arguments.last("--output").value_or("");
  if (!format || output.empty() || arguments.operands.size() != 1) {
    const char* lacking = !format ? "a --format" : output.empty() ? "-o FILE" : "one database";
    throw UsageError(std::string{"give "} + lacking + "; see 'hpcview export --help'");
  }
  refuse_idle_options(arguments, *format);
  const std::uint64_t page_bytes = arguments.size("--size").value_or(kUsualPageBytes);
  if (page_bytes > kMostPageBytes) {
    throw UsageError(
        "option '--size' takes at most 200M; for more, serve the database with 'hpcview'");
  }
  exports::write_export({.format = *format,
                         .database = database_of(arguments.operands.front()),
                         .output = output,
                         .metric = arguments.last("--metric"),
                         .rank = arguments.number("--rank", 0, UINT32_MAX),
                         .with_runtime_threads = arguments.has("--runtime-threads"),
                         .page_bytes = page_bytes});
  return 0;
}

}  // namespace

int run_export(int argc, const char* const* argv) {
  return run_command(kCommand, argc, argv, export_database);
}

}  // namespace culprit::cli
