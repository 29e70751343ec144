// A file that is read or written at given positions, by any number of threads. Each failure is an
// InputError that names it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace culprit {

// Parallel file systems reach their speed only with transfers of a stripe, commonly 1 MiB.
inline constexpr std::size_t kTransferBytes = 1 << 20;

class OpenFile {
 public:
  enum Purpose {
    kRead,     // a regular file; a pipe or a device is refused, as it could block
    kCreate,   // refuses to overwrite
    kFill,     // writing into one that exists
    kScratch,  // a new file in the folder `path` that has no name, and so cannot be left behind
  };

  OpenFile(std::string path, Purpose purpose);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }  // when it was opened for reading

  // Whether a file that is being filled may be read as well. On a network's file system it must not
  // be: a host that has read a page writes all of it back, over what other hosts put there.
  [[nodiscard]] bool can_read_back() const { return can_read_back_; }

  // Returns how many bytes were read: fewer than asked for only at the end of the file.
  [[nodiscard]] std::size_t read_at(std::uint64_t position, std::span<char> bytes) const;
  void write_at(std::uint64_t position, std::string_view bytes) const;

  // Makes the file so long. Where the file system can, a full disk shows now.
  void extend_to(std::uint64_t size) const;

  // What was written is safe only after this: a network file system may report a full disk late.
  void close();

 private:
  std::string path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  bool can_read_back_ = false;
};

// Joins one thread's writes to a file where they follow each other.
class JoinedWrites {
 public:
  explicit JoinedWrites(const OpenFile& file) : file_{&file} {}

  // Room for the bytes at `position`, to be filled before the next call.
  char* claim(std::uint64_t position, std::size_t size);
  void flush();

 private:
  const OpenFile* file_;
  std::uint64_t start_ = 0;
  std::size_t used_ = 0;
  std::string buffer_;
};

}  // namespace culprit
