// A command's options are one table, which both parses its arguments and describes it (help.h).
//
// Accepted forms: `-o DIR`, `-oDIR`, `--output DIR`, `--output=DIR`, and `--` to end the options.
// A short name may have several letters (hpcrun's `-ds`), so short options cannot be bundled.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace culprit {

struct Option {
  std::string_view name;                     // "--output"; the key for look-ups
  std::string_view short_name;               // "-o", or empty
  std::string_view value;                    // "DIR", or empty if it takes none
  std::string_view help;                     // may have several lines
  std::span<const std::string_view> offers;  // the values that a shell completes
};

// An option of HPCToolkit that we do not have. It is refused by name, never ignored.
struct RefusedOption {
  std::string_view name;
  std::string_view short_name;
  std::string_view advice;
};

struct Command {
  std::string_view name;   // as typed: "hpcprof", "hpcview report"
  std::string_view usage;  // what follows the name; one form to a line
  std::string_view about;
  std::span<const Option> options;  // --help and --version are implied
  std::span<const RefusedOption> refused;
  bool options_end_at_first_operand = false;      // the rest is another program's command line
  std::span<const std::string_view> subcommands;  // each has a Command of its own
};

struct Arguments {
  std::vector<std::pair<std::string_view, std::string>> options;  // (name, value), as ordered
  std::vector<std::string> operands;

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> last(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  // These throw UsageError if the value is out of range, or not among the choices.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name, std::uint64_t least,
                                                    std::uint64_t most) const;
  // Bytes, at least a million, with a unit: "512M" and "1.5GiB" are binary, "10MB" is decimal.
  [[nodiscard]] std::optional<std::uint64_t> size(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> choice(std::string_view name,
                                                  std::span<const std::string_view> choices) const;
};

// `words` is the command line without the command's name. Throws UsageError.
Arguments parse_arguments(const Command& command, std::span<const char* const> words);

// With --help and --version.
std::vector<Option> options_of(const Command& command);

// The whole of a `main`: parses, answers --help and --version, runs `body`, and turns an exception
// into a message and an exit status. `argv[0]` is skipped.
int run_command(const Command& command, int argc, const char* const* argv,
                const std::function<int(const Arguments&)>& body);

}  // namespace culprit
