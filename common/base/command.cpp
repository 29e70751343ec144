#include "common/base/command.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>

#include "common/base/error.h"
#include "common/base/help.h"
#include "common/base/messages.h"
#include "common/base/text.h"

namespace culprit {
namespace {

constexpr Option kImpliedOptions[] = {
    {"--help", "-h", "", "Print this help."},
    {"--version", "-V", "", "Print the version."},
};

std::string in_quotes(std::string_view text) { return "'" + std::string{text} + "'"; }

std::string see_help(const Command& command) {
  return "see " + in_quotes(std::string{command.name} + " --help");
}

struct Match {
  Option option;
  std::optional<std::string_view> attached_value;
};

[[noreturn]] void refuse_unknown(const Command& command, std::string_view name) {
  const std::vector<Option> options = options_of(command);
  std::vector<std::string_view> names(options.size());
  std::transform(options.begin(), options.end(), names.begin(), [](auto& o) { return o.name; });
  const std::string advice =
      name.size() > 2 ? suggestion(name, names, see_help(command)) : "; " + see_help(command);
  throw UsageError("unknown option " + in_quotes(name) + advice);
}

Match match_option(const Command& command, std::string_view word) {
  const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
  const std::string_view name = word.substr(0, equals);
  const std::vector<Option> options = options_of(command);
  for (const Option& option : options) {
    if (name != option.name && name != option.short_name) continue;
    if (equals == std::string_view::npos) return {option, std::nullopt};
    return {option, word.substr(equals + 1)};
  }
  for (const RefusedOption& option : command.refused) {
    if (name != option.name && name != option.short_name) continue;
    throw UsageError("option " + in_quotes(name) + " is not supported; " +
                     std::string{option.advice});
  }
  // "-output" is a slip for "--output", not -o with the value "utput".
  const bool lacks_a_dash = std::any_of(options.begin(), options.end(),
                                        [&](const Option& o) { return o.name.substr(1) == word; });
  for (const Option& option : options) {
    const bool attaches = option.short_name.size() == 2 && !option.value.empty();
    if (attaches && !lacks_a_dash && word.starts_with(option.short_name)) {
      return {option, word.substr(2)};
    }
  }
  refuse_unknown(command, name);
}

int run_checked(const Command& command, std::span<const char* const> words,
                const std::function<int(const Arguments&)>& body) {
  const Arguments arguments = parse_arguments(command, words);
  int status = 0;
  if (const auto form = arguments.last("--help")) {
    std::fputs(describe(command, *form, CULPRIT_VERSION).c_str(), stdout);
  } else if (arguments.has("--version")) {
    const std::string program{command.name.substr(0, command.name.find(' '))};
    std::printf("%s (Culprit) %s\n", program.c_str(), CULPRIT_VERSION);
  } else {
    status = body(arguments);
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw InputError(std::string{"cannot write to standard output: "} + std::strerror(errno));
  }
  return status;
}

}  // namespace

bool Arguments::has(std::string_view name) const { return last(name).has_value(); }

std::optional<std::string> Arguments::last(std::string_view name) const {
  const std::vector<std::string> values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [option, value] : options) {
    if (option == name) values.push_back(value);
  }
  return values;
}

std::optional<std::uint64_t> Arguments::number(std::string_view name, std::uint64_t least,
                                               std::uint64_t most) const {
  const auto text = last(name);
  if (!text) return std::nullopt;
  const auto value = parse_unsigned(*text);
  if (value && *value >= least && *value <= most) return value;
  throw UsageError("option " + in_quotes(name) + " takes a whole number from " +
                   std::to_string(least) + " to " + std::to_string(most) + ", not " +
                   in_quotes(*text));
}

std::optional<std::uint64_t> Arguments::size(std::string_view name) const {
  constexpr double kLeast = 1e6;
  constexpr double kMost = 0x1p60;
  const auto text = last(name);
  if (!text) return std::nullopt;
  double binary = 0;
  const char* const end = text->data() + text->size();
  const char* const rest = std::from_chars(text->data(), end, binary, std::chars_format::fixed).ptr;
  const std::string unit = lower_case(std::string{rest, end});
  double decimal = binary;
  for (const std::string letter : {"k", "m", "g", "t"}) {
    binary *= 1024;
    decimal *= 1000;
    const bool is_binary = unit == letter || unit == letter + "ib";
    const double bytes = is_binary ? binary : decimal;
    if ((is_binary || unit == letter + "b") && bytes >= kLeast)
      return static_cast<std::uint64_t>(std::min(bytes, kMost));
  }
  throw UsageError("option " + in_quotes(name) +
                   " takes a size of at least 1MB with its unit, such as 20MB, 512M or 4G, not " +
                   in_quotes(*text));
}

std::optional<std::string> Arguments::choice(std::string_view name,
                                             std::span<const std::string_view> choices) const {
  auto text = last(name);
  if (!text || std::find(choices.begin(), choices.end(), *text) != choices.end()) return text;
  std::string list;
  for (const std::string_view choice : choices)
    list += (list.empty() ? "" : ", ") + in_quotes(choice);
  throw UsageError("option " + in_quotes(name) + " has no choice " + in_quotes(*text) +
                   suggestion(*text, choices, "use one of " + list));
}

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options{command.options.begin(), command.options.end()};
  options.insert(options.end(), std::begin(kImpliedOptions), std::end(kImpliedOptions));
  return options;
}

Arguments parse_arguments(const Command& command, std::span<const char* const> words) {
  Arguments arguments;
  bool options_ended = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (options_ended || word.size() < 2 || word[0] != '-') {
      arguments.operands.emplace_back(word);
      options_ended |= command.options_end_at_first_operand;
    } else if (word == "--") {
      options_ended = true;
    } else {
      auto [option, value] = match_option(command, word);
      const bool takes_value = !option.value.empty();
      if (value && !takes_value && option.name != "--help") {
        throw UsageError("option " + in_quotes(option.name) + " takes no value; " +
                         see_help(command));
      }
      if (takes_value && !value && i + 1 < words.size()) value = words[++i];
      if (takes_value && value.value_or("").empty()) {
        throw UsageError("option " + in_quotes(word) + " needs a value (" +
                         std::string{option.value} + "); " + see_help(command));
      }
      arguments.options.emplace_back(option.name, value.value_or(""));
    }
  }
  return arguments;
}

int run_command(const Command& command, int argc, const char* const* argv,
                const std::function<int(const Arguments&)>& body) {
  set_command_name(command.name.substr(0, command.name.find(' ')));
  try {
    return run_checked(command, {argv + std::min(argc, 1), argv + argc}, body);
  } catch (const UsageError& error) {
    say(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    say("out of memory; run it on a node with more, or raise the limit (ulimit -v)");
    return 1;
  } catch (const std::exception& error) {
    say(error.what());
    return 1;
  }
}

}  // namespace culprit
