#include "common/database/read/database.h"

#include <zlib.h>

#include <list>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/database/read/meta_reader.h"
#include "common/record/log_format.h"

namespace culprit::database {
namespace {

namespace fs = std::filesystem;

// Far more than the facts of the largest job, or any source file, need.
constexpr std::uint64_t kLargestTextFile = 64 << 20;

// Also true if that cannot be told, so that reading it reports why.
bool is_present(const fs::path& path) {
  std::error_code error;
  return fs::symlink_status(path, error).type() != fs::file_type::not_found;
}

[[noreturn]] void refuse_folder(const fs::path& folder) {
  const std::string name = folder.string();
  if (is_present(folder / record::kRunFile)) {
    throw InputError(name + " holds measurements, not a database; run 'hpcprof " + name +
                     "' and give the database that it writes");
  }
  if (is_present(folder / "experiment.xml")) {
    throw InputError(name + " is a database of HPCToolkit before 2022.10 (experiment.xml), " +
                     "which cannot be read; make it again with a newer hpcprof");
  }
  throw InputError(name + " is not a database: it has no meta.db; give the folder that hpcprof " +
                   "wrote, such as hpctoolkit-PROGRAM-database");
}

DatabaseBytes map_files(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw InputError("cannot open the database " + folder.string() + ": " +
                     (error ? error.message() : "it is not a folder") +
                     "; give the folder that hpcprof wrote");
  }
  if (!is_present(folder / layout::kMetaFile.name)) refuse_folder(folder);
  const auto files = std::make_shared<std::list<MappedFile>>();
  const auto map = [&](const layout::FileKind& kind) {
    return files->emplace_back(folder / kind.name).bytes();
  };
  DatabaseBytes bytes{.meta = map(layout::kMetaFile),
                      .profiles = map(layout::kProfileFile),
                      .contexts = map(layout::kContextFile),
                      .owner = files};
  if (is_present(folder / layout::kTraceFile.name)) bytes.traces = map(layout::kTraceFile);
  return bytes;
}

// That of a large file takes as long as reading it, and so is worked out meanwhile.
std::shared_future<std::uint32_t> checksum_of(std::string_view bytes) {
  constexpr std::size_t kLarge = 4 << 20;
  const auto policy =
      bytes.size() < kLarge ? std::launch::deferred : std::launch::async | std::launch::deferred;
  // The same as record::checksum, and twice as fast.
  return std::async(policy, [bytes]() -> std::uint32_t {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  });
}

std::string side_file_fault(const fs::path& path, const FormatError& fault) {
  const bool is_newer = dynamic_cast<const NewerFormat*>(&fault) != nullptr;
  return "cannot use " + path.string() + ": " + fault.what() +
         (is_newer ? "" : "; run hpcprof again");
}

}  // namespace

Database::Database(const fs::path& folder) : Database{folder, map_files(folder)} {}

Database::Database(fs::path folder, DatabaseBytes bytes)
    : folder_{std::move(folder)},
      bytes_{std::move(bytes)},
      meta_checksum_{checksum_of(bytes_.meta)},
      metadata_{read_metadata({folder_, layout::kMetaFile, bytes_.meta})},
      profiles_{{folder_, layout::kProfileFile, bytes_.profiles}},
      contexts_{{folder_, layout::kContextFile, bytes_.contexts}, profiles_.count()} {
  if (bytes_.traces) {
    traces_.emplace(File{folder_, layout::kTraceFile, *bytes_.traces}, profiles_.count());
  }
}

void refuse_side_file(const fs::path& path, const FormatError& fault) {
  throw FormatError(side_file_fault(path, fault));
}

std::string try_side_file(const fs::path& path, const std::function<void()>& read) {
  try {
    read();
    return {};
  } catch (const FormatError& error) {
    return side_file_fault(path, error);
  } catch (const InputError& error) {
    return error.what();
  }
}

std::optional<RunFacts> Database::read_run_facts() const {
  const fs::path path = folder_ / kRunFactsFile;
  if (!is_present(path)) return std::nullopt;
  try {
    return decode_run_facts(read_file(path, kLargestTextFile), meta_checksum_.get());
  } catch (const FormatError& error) {
    refuse_side_file(path, error);
  }
}

std::optional<std::string> Database::read_source(std::uint32_t file) const {
  if (file >= metadata_.files.size() || !metadata_.files[file].copied) return std::nullopt;
  std::error_code no_folder;
  std::error_code no_copy;
  const fs::path inside = fs::canonical(folder_, no_folder) / "";
  const fs::path path = fs::canonical(folder_ / to_ascii(metadata_.files[file].path), no_copy);
  if (no_folder || no_copy || !path.native().starts_with(inside.native())) return std::nullopt;
  try {
    return read_file(path, kLargestTextFile);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace culprit::database
