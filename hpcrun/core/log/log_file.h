#pragma once

#include <sys/stat.h>

#include <string_view>

#include "hpcrun/core/fixed_text.h"

namespace culprit::core {

// The file of this process's log. Its descriptor stays open, since opening is slow on a parallel
// file system, but far above the numbers that the program uses. The program may still close or
// reuse it, so before each write it is checked, and if need be the file is opened again.
// Failures are -errno.
class LogFile {
 public:
  // The file will be FOLDER/HOST/STEM.hpcrun, or STEM.2.hpcrun and so on if that exists.
  void name(std::string_view folder, std::string_view host, std::string_view stem);

  [[nodiscard]] bool exists() const { return exists_; }
  [[nodiscard]] std::string_view path() const { return path_.view(); }

  // Creates the file first, if need be.
  long append(std::string_view bytes);

  // Closes the descriptor and forgets the file.
  void close();

 private:
  long create();
  long open(int flags);
  [[nodiscard]] bool descriptor_is_ours() const;

  PathText host_folder_;
  FixedText<63> stem_;
  PathText path_;
  bool exists_ = false;
  long descriptor_ = 0;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace culprit::core
