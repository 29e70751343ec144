#include "common/base/open_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "common/base/error.h"
#include "common/base/files.h"

namespace culprit {
namespace {

// Not all file systems have O_TMPFILE.
int open_scratch(const std::string& folder) {
  std::string name = folder + "/.culprit-scratch-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

bool is_on_this_host(const std::string& path) {
  constexpr long kXfs = 0x58465342;  // older headers lack it
  struct statfs system {};
  if (statfs(path.c_str(), &system) != 0) return false;
  return system.f_type == EXT4_SUPER_MAGIC || system.f_type == kXfs || system.f_type == TMPFS_MAGIC;
}

// A write holds the file's lock while it gets and clears pages for the cache, which is most of its
// time. Mapping them first takes no such lock, and so lets writers overlap. Failure does no harm.
void prepare_cache(int descriptor, std::uint64_t position, std::size_t size) {
  constexpr int kPopulateRead = 22;  // for madvise, since Linux 5.14
  // For less, the three calls cost more than they save.
  constexpr std::size_t kLeastBytes = 64 << 10;
  if (size < kLeastBytes) return;
  const std::size_t before = position % sysconf(_SC_PAGESIZE);
  void* const pages = mmap(nullptr, before + size, PROT_READ, MAP_SHARED, descriptor,
                           static_cast<off_t>(position - before));
  if (pages == MAP_FAILED) return;
  madvise(pages, before + size, kPopulateRead);
  munmap(pages, before + size);
}

}  // namespace

OpenFile::OpenFile(std::string path, Purpose purpose)
    : path_{std::move(path)}, can_read_back_{purpose == kFill && is_on_this_host(path_)} {
  const int flags[] = {O_RDONLY | O_NONBLOCK, O_WRONLY | O_CREAT | O_EXCL,
                       can_read_back_ ? O_RDWR : O_WRONLY};
  constexpr std::string_view kActions[] = {"read", "create", "write", "create"};
  descriptor_ = purpose == kScratch ? open_scratch(path_)
                                    : open(path_.c_str(), flags[purpose] | O_CLOEXEC, 0666);
  if (purpose == kScratch) path_ = "a temporary file in " + path_;
  if (descriptor_ < 0) throw_system_error(kActions[purpose], path_);
  if (purpose != kRead) return;
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    throw InputError("cannot read " + path_ + ": it is not a regular file");
  }
  size_ = status.st_size;
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t OpenFile::read_at(std::uint64_t position, std::span<char> bytes) const {
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = pread(descriptor_, bytes.data() + filled, bytes.size() - filled,
                                static_cast<off_t>(position + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read", path_);
    filled += std::max<ssize_t>(count, 0);
  }
  return filled;
}

void OpenFile::write_at(std::uint64_t position, std::string_view bytes) const {
  if (can_read_back_) prepare_cache(descriptor_, position, bytes.size());
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_system_error("write", path_);
    bytes.remove_prefix(count);
    position += count;
  }
}

void OpenFile::extend_to(std::uint64_t size) const {
  if (fallocate(descriptor_, 0, 0, static_cast<off_t>(size)) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
    throw_system_error("write", path_);
}

void OpenFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_system_error("write", path_);
}

char* JoinedWrites::claim(std::uint64_t position, std::size_t size) {
  if (position != start_ + used_ || used_ >= kTransferBytes) {
    flush();
    start_ = position;
  }
  used_ += size;
  if (buffer_.size() < used_) buffer_.resize(used_);
  return buffer_.data() + used_ - size;
}

void JoinedWrites::flush() {
  file_->write_at(start_, {buffer_.data(), used_});
  start_ += std::exchange(used_, 0);
}

}  // namespace culprit
