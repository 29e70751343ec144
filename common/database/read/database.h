// A database in format 4.0, open for reading. The names and the tree are read at once; values and
// traces stay in the mapped files until they are asked for. Several threads may read at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "common/base/bytes.h"
#include "common/database/metadata.h"
#include "common/database/read/context_reader.h"
#include "common/database/read/profile_reader.h"
#include "common/database/read/trace_reader.h"
#include "common/database/run_facts.h"

namespace culprit::database {

// The contents of the four files, and whatever keeps them in memory.
struct DatabaseBytes {
  std::string_view meta, profiles, contexts;
  std::optional<std::string_view> traces;
  std::shared_ptr<const void> owner;
};

// Opening and every later read throw an InputError that names the file and the fault.
class Database {
 public:
  explicit Database(const std::filesystem::path& folder);
  Database(std::filesystem::path folder, DatabaseBytes bytes);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }  // contexts in preorder
  [[nodiscard]] const ProfileReader& profiles() const { return profiles_; }
  [[nodiscard]] const ContextReader& contexts() const { return contexts_; }
  [[nodiscard]] const std::optional<TraceReader>& traces() const { return traces_; }

  // By which the files under culprit/ say that they belong to it.
  [[nodiscard]] std::uint32_t meta_checksum() const { return meta_checksum_.get(); }

  // Nothing if the database has no such file, as HPCToolkit's have not.
  [[nodiscard]] std::optional<RunFacts> read_run_facts() const;

  // The copy of the `file`th source file, if there is one. A path that leads out of the database
  // is not followed.
  [[nodiscard]] std::optional<std::string> read_source(std::uint32_t file) const;

 private:
  std::filesystem::path folder_;
  DatabaseBytes bytes_;
  std::shared_future<std::uint32_t> meta_checksum_;
  Metadata metadata_;
  ProfileReader profiles_;
  ContextReader contexts_;
  std::optional<TraceReader> traces_;
};

// Names the file under culprit/ that `fault` is about, and the next step.
[[noreturn]] void refuse_side_file(const std::filesystem::path& path, const FormatError& fault);

// For a file that one can do without: returns such a message if `read` fails, and else nothing.
std::string try_side_file(const std::filesystem::path& path, const std::function<void()>& read);

}  // namespace culprit::database
