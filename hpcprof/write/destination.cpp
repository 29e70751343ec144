#include "hpcprof/write/destination.h"

#include <random>

#include "common/base/error.h"
#include "common/base/text.h"

namespace culprit::hpcprof {
namespace {

namespace fs = std::filesystem;

bool is_free(const fs::path& path) {
  std::error_code error;
  return !exists(symlink_status(path, error)) ||
         (is_directory(path, error) && is_empty(path, error));
}

// Without links, dots or a slash at the end, so that it has a name and a parent.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path result = weakly_canonical(absolute(path), error);
  if (error) result = absolute(path).lexically_normal();
  return result.has_filename() ? result : result.parent_path();
}

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
  throw InputError("cannot write the database to " + path.string() + ": " + cause +
                   "; choose another folder with -o");
}

}  // namespace

void require_free(const fs::path& path) {
  if (!is_free(path)) refuse(path, "it exists already, and hpcprof overwrites nothing");
  // The finished database takes the folder's place, and the user's shell would stay in the old one.
  std::error_code absent;
  if (equivalent(path, ".", absent)) refuse(path, "it is the current folder");
}

fs::path default_destination(const fs::path& input, const measurement::ProcessFacts& process) {
  constexpr std::string_view kMeasurements = "-measurements";
  std::string usual = resolved(input).filename();
  const std::size_t at = usual.rfind(kMeasurements);
  if (usual.starts_with("hpctoolkit-") && at != std::string::npos) {
    usual.replace(at, kMeasurements.size(), "-database");
  } else {
    const std::string program = process.command.empty() ? "program" : process.command[0];
    usual = "hpctoolkit-" + std::string{base_name(program)} + "-database";
    if (!process.job.empty()) usual += "-" + std::string{base_name(process.job)};
  }
  std::string name = usual;
  for (int number = 2; !is_free(name); ++number) name = usual + "." + std::to_string(number);
  return name;
}

Destination::Destination(const fs::path& path)
    : path_{resolved(path)},
      temporary_{path_.string() + ".part" + std::to_string(std::random_device{}())} {
  std::error_code error;
  if (!create_directories(temporary_, error)) refuse(path, error.message());
}

Destination::~Destination() {
  std::error_code ignored;
  remove_all(temporary_, ignored);
}

void Destination::commit() {
  // Renaming replaces an empty folder, and nothing else.
  std::error_code error;
  rename(temporary_, path_, error);
  if (error) refuse(path_, error.message());
}

}  // namespace culprit::hpcprof
