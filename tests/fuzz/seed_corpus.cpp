// Joins a fuzz target to libFuzzer, and puts its seeds into the corpus folder: the last argument.
#include <cstdint>

#include "common/base/error.h"
#include "common/base/files.h"
#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : culprit::fuzz::seeds()) {
    culprit::replace_file(corpus / ("seed-" + std::to_string(number++)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    culprit::fuzz::parse({reinterpret_cast<const char*>(data), size});
  } catch (const culprit::InputError&) {
  } catch (const culprit::UsageError&) {
  }
  return 0;
}
