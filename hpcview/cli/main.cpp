#include <string>

#include "common/base/command.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "hpcview/cli/report_command.h"

namespace culprit::cli {
namespace {

constexpr Command kCommand{
    .name = "hpcview",
    .usage = "report [OPTION]... DATABASE",
    .about =
        "Shows a performance database from hpcprof or from HPCToolkit.\n\n"
        "Commands:\n"
        "  report  Print a summary or a view as text, JSON or CSV; see 'hpcview report --help'.",
    .options_end_at_first_operand = true};

int refuse(const Arguments& arguments) {
  constexpr std::string_view kCommands[] = {"report"};
  const std::string fact = "this version has only 'hpcview report'";
  if (arguments.operands.empty()) throw UsageError(fact + "; run 'hpcview report DATABASE'");
  const std::string& word = arguments.operands.front();
  const std::string database = arguments.operands.size() == 1 ? word : "DATABASE";
  throw UsageError(fact + suggestion(word, kCommands, "run 'hpcview report " + database + "'"));
}

}  // namespace
}  // namespace culprit::cli

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view{argv[1]} == "report") {
    return culprit::cli::run_report(argc - 1, argv + 1);
  }
  return culprit::run_command(culprit::cli::kCommand, argc, argv, culprit::cli::refuse);
}
