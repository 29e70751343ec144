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

}  // namespace culprit
