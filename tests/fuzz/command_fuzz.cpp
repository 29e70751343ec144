// Command lines, with a space between words.
#include <sstream>

#include "common/base/command.h"
#include "common/base/text.h"
#include "tests/fuzz/target.h"

namespace culprit::fuzz {

std::vector<std::string> seeds() { return {"-t --jobs=4 -j8 --output caf\xc3\xa9 -- -x input"}; }

void parse(std::string_view input) {
  static constexpr Option kOptions[] = {
      {"--trace", "-t", "", ""}, {"--jobs", "-j", "N", ""}, {"--output", "-o", "DIR", ""}};
  static constexpr RefusedOption kRefused[] = {{"--delay-sampling", "-ds", ""}};
  std::vector<std::string> words;
  std::istringstream stream{std::string{input}};
  for (std::string word; std::getline(stream, word, ' ');) words.push_back(word);
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());
  if (from_ascii(to_ascii(input)) != input) throw std::logic_error("escaping lost bytes");
  printable(input);
  const Command command{.name = "fuzz", .options = kOptions, .refused = kRefused};
  static_cast<void>(parse_arguments(command, pointers).number("--jobs", 1, 99));
}

}  // namespace culprit::fuzz
