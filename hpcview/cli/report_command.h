#pragma once

namespace culprit::cli {

// The whole of `hpcview report`; `argv[0]` is the word "report". Returns the exit status.
int run_report(int argc, const char* const* argv);

}  // namespace culprit::cli
