#include "common/base/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "common/base/error.h"

namespace culprit {
namespace {

// Parallel file systems reach their speed only with writes of a stripe, commonly 1 MiB.
constexpr std::size_t kWriteBytes = 1 << 20;

class RegularFile {
 public:
  explicit RegularFile(const std::filesystem::path& path)
      : descriptor_{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
    if (descriptor_ < 0) throw_system_error("read", path);
    if (fstat(descriptor_, &status_) != 0 || !S_ISREG(status_.st_mode)) {
      close(descriptor_);
      throw InputError("cannot read " + path.string() + ": it is not a regular file");
    }
  }
  RegularFile(const RegularFile&) = delete;
  RegularFile& operator=(const RegularFile&) = delete;
  ~RegularFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint64_t size() const { return status_.st_size; }

 private:
  int descriptor_;
  struct stat status_ {};
};

}  // namespace

void throw_system_error(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::strerror(errno);
  throw InputError("cannot " + std::string{action} + " " + path.string() + ": " + cause);
}

std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const RegularFile file{path};
  std::string bytes(std::min(file.size(), most_bytes), '\0');
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = read(file.descriptor(), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read", path);
    filled += std::max<ssize_t>(count, 0);
  }
  bytes.resize(filled);
  return bytes;
}

void create_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code reported_below;
  create_directories(path.parent_path(), reported_below);
  OutputFile file{path};
  file.append(bytes);
  file.close();
}

void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::string temporary = path.string() + ".part" + std::to_string(std::random_device{}());
  try {
    OutputFile file{temporary};
    file.append(bytes);
    file.close();
    if (rename(temporary.c_str(), path.c_str()) != 0) throw_system_error("write", path);
  } catch (const InputError& error) {
    unlink(temporary.c_str());
    std::string message = error.what();
    const std::size_t at = message.find(temporary);
    if (at != std::string::npos) message.replace(at, temporary.size(), path.string());
    throw InputError(message);
  }
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const RegularFile file{path};
  if (file.size() == 0) return;
  void* start = mmap(nullptr, file.size(), PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) throw_system_error("read", path);
  bytes_ = {static_cast<const char*>(start), file.size()};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

OutputFile::OutputFile(std::filesystem::path path)
    : path_{std::move(path)},
      descriptor_{open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)} {
  if (descriptor_ < 0) throw_system_error("create", path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::append(std::string_view bytes) {
  if (bytes.size() < kWriteBytes) {
    buffer_ += bytes;
    if (buffer_.size() >= kWriteBytes) flush();
    return;
  }
  flush();
  write_at(written_, bytes);
  written_ += bytes.size();
}

void OutputFile::align(std::size_t alignment) {
  buffer_.append((alignment - size() % alignment) % alignment, '\0');
}

void OutputFile::patch(std::uint64_t position, std::string_view bytes) {
  flush();
  write_at(position, bytes);
}

void OutputFile::close() {
  flush();
  // A network file system may report a full disk only now.
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_system_error("write", path_);
}

void OutputFile::flush() {
  write_at(written_, buffer_);
  written_ += buffer_.size();
  buffer_.clear();
}

void OutputFile::write_at(std::uint64_t position, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error("write", path_);
    bytes.remove_prefix(count);
    position += count;
  }
}

}  // namespace culprit
