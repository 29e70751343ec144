// Drives a fuzz target without libFuzzer: its seeds must parse, and seeded mutations of them must
// parse or be refused.
#include <cstdio>
#include <random>

#include "common/base/error.h"
#include "tests/fuzz/target.h"

namespace {

constexpr int kMutationsPerSeed = 3000;

std::string mutated(std::string input, std::mt19937& random) {
  for (auto edits = 1 + random() % 4; edits > 0 && !input.empty(); --edits) {
    const std::size_t at = random() % input.size();
    switch (random() % 8) {
      case 0:
        input.erase(at, random() % 16);
        break;
      case 1:
        input.insert(at, input.substr(random() % input.size(), random() % 16));
        break;
      case 2:
        input.replace(at, 8, 8, random() % 2 == 0 ? '\xff' : '\0');
        break;
      case 3:
        input.resize(at);
        break;
      default:
        input[at] = static_cast<char>(random());
    }
  }
  return input;
}

}  // namespace

int main() try {
  std::mt19937 random{1};
  int accepted = 0;
  int refused = 0;
  for (const std::string& seed : culprit::fuzz::seeds()) {
    culprit::fuzz::parse(seed);
    for (int round = 0; round < kMutationsPerSeed; ++round) {
      try {
        culprit::fuzz::parse(mutated(seed, random));
        ++accepted;
      } catch (const culprit::InputError&) {
        ++refused;
      } catch (const culprit::UsageError&) {
        ++refused;
      }
    }
  }
  std::printf("%d mutations accepted, %d refused\n", accepted, refused);
  return accepted + refused > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("unexpected exception: %s\n", error.what());
  return 1;
}
