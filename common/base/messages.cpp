#include "common/base/messages.h"

#include <cstdio>
#include <string>

#include "common/base/text.h"

namespace culprit {
namespace {
std::string_view command_name = "culprit";
}

void set_command_name(std::string_view name) { command_name = name; }

void say(std::string_view text) {
  // One write, so that lines of several threads or ranks do not mingle.
  const std::string line = std::string{command_name} + ": " + printable(text) + "\n";
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void warn(std::string_view text) { say("warning: " + std::string{text}); }

std::vector<std::string> abridged(std::vector<std::string> warnings, std::string_view noun) {
  constexpr std::size_t kMostShown = 8;
  std::erase(warnings, "");
  if (warnings.size() <= kMostShown + 1) return warnings;
  const std::size_t rest = warnings.size() - kMostShown;
  warnings.resize(kMostShown);
  warnings.push_back("likewise for " + counted(rest, "more " + std::string{noun}));
  return warnings;
}

}  // namespace culprit
