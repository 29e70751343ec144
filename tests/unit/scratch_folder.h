#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "common/base/files.h"

namespace culprit {

// An empty folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "culprit-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw_system_error("create", name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace culprit
