#include "hpcstruct/recover.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "common/base/error.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/structure/combine.h"
#include "hpcstruct/cache/cache.h"
#include "hpcstruct/cache/cached_analysis.h"

namespace culprit::hpcstruct {
namespace {

namespace fs = std::filesystem;
using structure::StructureFile;

// The work for one binary.
struct Task {
  const measurement::Binary& binary;
  std::span<const std::uint64_t> addresses;
  const RecoveryOptions& options;
  unsigned jobs;
  std::vector<std::string>& warnings;
};

fs::path stored_path(const fs::path& folder, const measurement::Binary& binary) {
  constexpr std::size_t kLongestName = 100;  // with the key, it stays below NAME_MAX
  const std::string name{base_name(binary.path).substr(0, kLongestName)};
  return folder / "structs" / (name + "-" + file_key(binary) + ".hpcstruct");
}

StructureFile read_stored(const Task& task, const std::vector<fs::path>& folders) {
  std::vector<StructureFile> files;
  for (const fs::path& folder : folders) {
    const fs::path path = stored_path(folder, task.binary);
    std::error_code absent;
    if (!exists(path, absent)) continue;
    try {
      StructureFile file = structure::read_structure_file(path);
      if (!same_binary(file.binary, task.binary)) {
        throw InputError("cannot use " + path.string() + ": it describes another build of " +
                         file.binary.path + "; run hpcstruct again to replace it");
      }
      files.push_back(std::move(file));
    } catch (const InputError& error) {
      task.warnings.emplace_back(error.what());
    }
  }
  return unite(std::move(files));
}

// What is left when the binary itself cannot be used, for the reason `cause`.
StructureFile salvage(const Task& task, StructureFile stored, const std::string& cause) {
  std::vector<StructureFile> files;
  if (task.options.cache) files = Cache{*task.options.cache}.find_all(task.binary);
  if (!stored.recipe.empty()) files.insert(files.begin(), std::move(stored));
  StructureFile result = unite(std::move(files));
  const std::size_t open = unanswered(result, task.addresses).size();
  if (open == 0) {
    task.warnings.push_back(cause + "; using the structure that was recovered earlier");
  } else {
    task.warnings.push_back(cause + ", so " + (open < task.addresses.size() ? "some of " : "") +
                            "its code is shown by address; put back the file that ran, or " +
                            "measure again");
  }
  return result;
}

StructureFile analyse_or_salvage(const Task& task, const std::function<StructureFile()>& stored) {
  try {
    return analyse_with_cache(open_measured_binary(task.binary), task.addresses, task.options.cache,
                              task.jobs, task.warnings);
  } catch (const InputError& error) {
    return salvage(task, stored(), error.what());
  }
}

std::vector<Recovered> for_each_binary(
    const measurement::AddressesByBinary& wanted, const RecoveryOptions& options,
    const std::function<structure::Structure(const Task&)>& recover_one) {
  std::vector<const measurement::AddressesByBinary::value_type*> items;
  for (const auto& item : wanted) items.push_back(&item);
  std::vector<Recovered> results(items.size());
  parallel_for(items.size(), options.jobs, [&](std::size_t index, unsigned) {
    const auto& [binary, addresses] = *items[index];
    if (addresses.empty()) return;
    const auto jobs = static_cast<unsigned>(std::max<std::size_t>(options.jobs / items.size(), 1));
    results[index].structure =
        recover_one({binary, addresses, options, jobs, results[index].warnings});
  });
  return results;
}

}  // namespace

std::optional<fs::path> default_cache() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path{value != nullptr && value[0] == '/' ? value : ""};
  };
  const fs::path cache = folder_in("XDG_CACHE_HOME");
  const fs::path home = folder_in("HOME");
  if (cache.empty() && home.empty()) return std::nullopt;
  return (cache.empty() ? home / ".cache" : cache) / "culprit" / "structure";
}

std::vector<Recovered> recover(const measurement::AddressesByBinary& wanted,
                               const RecoveryOptions& options) {
  return for_each_binary(wanted, options, [&](const Task& task) {
    StructureFile file = read_stored(task, options.measurements);
    if (!unanswered(file, task.addresses).empty()) {
      file = analyse_or_salvage(task, [&] { return file; });
    }
    return structure::functions_at(file.structure, task.addresses);
  });
}

std::vector<Recovered> recover_and_store(const measurement::AddressesByBinary& wanted,
                                         const fs::path& folder, const RecoveryOptions& options) {
  std::error_code error;
  create_directory(folder / "structs", error);
  if (error) {
    throw InputError("cannot create " + (folder / "structs").string() + ": " + error.message() +
                     "; run hpcprof directly, which needs no stored structure");
  }
  return for_each_binary(wanted, options, [&](const Task& task) {
    const StructureFile known =
        analyse_or_salvage(task, [&] { return read_stored(task, {folder}); });
    if (known.recipe.empty()) return structure::Structure{};
    StructureFile file{.binary = known.binary,
                       .recipe = known.recipe,
                       .structure = structure::functions_at(known.structure, task.addresses)};
    const std::vector<std::uint64_t> open = unanswered(known, task.addresses);
    file.unclaimed = structure::addresses_outside(file.structure, task.addresses);
    std::erase_if(file.unclaimed, [&](std::uint64_t address) {
      return std::binary_search(open.begin(), open.end(), address);
    });
    structure::write_structure_file(stored_path(folder, task.binary), file);
    return std::move(file.structure);
  });
}

}  // namespace culprit::hpcstruct
