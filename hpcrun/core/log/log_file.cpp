#include "hpcrun/core/log/log_file.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <cerrno>

#include "common/record/log_format.h"
#include "hpcrun/core/system.h"

namespace culprit::core {
namespace {

std::uint64_t limit_of(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  system_call(SYS_prlimit64, 0, resource, nullptr, &limit);
  return limit.rlim_cur;
}

long moved_out_of_the_way(long descriptor) {
  // Any higher, and the kernel's table of descriptors would grow past a page or two.
  constexpr std::uint64_t kHigh = 1000;
  const std::uint64_t lowest = std::min(kHigh, limit_of(RLIMIT_NOFILE) - 1);
  const long moved = system_call(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, lowest);
  if (moved < 0) return descriptor;
  system_call(SYS_close, descriptor);
  return moved;
}

}  // namespace

void LogFile::name(std::string_view folder, std::string_view host, std::string_view stem) {
  host_folder_.clear() << folder << "/" << host;
  stem_.clear() << stem;
}

long LogFile::append(std::string_view bytes) {
  // Past this limit, a write would raise a signal that kills the program.
  if (size_ + bytes.size() > limit_of(RLIMIT_FSIZE)) return -EFBIG;
  const long result = !exists_ ? create() : descriptor_is_ours() ? 0 : open(0);
  if (result < 0) return result;
  while (!bytes.empty()) {
    const long count = system_call(SYS_pwrite64, descriptor_, bytes.data(), bytes.size(), size_);
    if (count == -EINTR) continue;
    if (count <= 0) return count == 0 ? -ENOSPC : count;
    bytes.remove_prefix(count);
    size_ += count;
  }
  return 0;
}

void LogFile::close() {
  if (exists_ && descriptor_is_ours()) system_call(SYS_close, descriptor_);
  exists_ = false;
  size_ = 0;
}

long LogFile::create() {
  system_call(SYS_mkdirat, AT_FDCWD, host_folder_.c_str(), 0777);
  // A process keeps its id across exec, and ids come round again.
  for (std::uint64_t attempt = 1;; ++attempt) {
    path_.clear() << host_folder_.view() << "/" << stem_.view();
    if (attempt > 1) path_ << "." << attempt;
    path_ << record::kLogSuffix;
    const long result = path_.overflowed() ? -ENAMETOOLONG : open(O_CREAT | O_EXCL);
    exists_ = result == 0;
    if (result != -EEXIST) return result;
  }
}

long LogFile::open(int flags) {
  const long opened =
      system_call(SYS_openat, AT_FDCWD, path_.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (opened < 0) return opened;
  descriptor_ = moved_out_of_the_way(opened);
  struct stat status {};
  system_call(SYS_fstat, descriptor_, &status);
  device_ = status.st_dev;
  inode_ = status.st_ino;
  return 0;
}

bool LogFile::descriptor_is_ours() const {
  struct stat status {};
  return system_call(SYS_fstat, descriptor_, &status) == 0 && status.st_dev == device_ &&
         status.st_ino == inode_;
}

}  // namespace culprit::core
