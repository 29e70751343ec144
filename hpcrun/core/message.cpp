#include "hpcrun/core/message.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "common/record/checksum.h"
#include "common/record/log_format.h"
#include "hpcrun/core/fixed_text.h"
#include "hpcrun/core/system.h"

namespace culprit::core {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

const char* run_folder = nullptr;
std::optional<FileIdentity> first_standard_error;

std::optional<FileIdentity> standard_error() {
  struct stat status {};
  if (system_call(SYS_fstat, 2, &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

// A program may have given the descriptor to its data, and a shell to output that it captures.
bool may_speak() { return run_folder == nullptr || standard_error() == first_standard_error; }

// Another name for the run's file takes no room, so it can be made on a full disk.
long leave_mark(std::uint64_t number) {
  FixedText<1023> file;
  FixedText<1023> mark;
  file << run_folder << "/" << record::kRunFile;
  mark << run_folder << "/" << record::kSaidPrefix << number;
  if (file.overflowed() || mark.overflowed()) return -ENAMETOOLONG;
  const long result = system_call(SYS_linkat, AT_FDCWD, file.c_str(), AT_FDCWD, mark.c_str(), 0);
  if (result == 0 || result == -EEXIST) return result;
  return system_call(SYS_mkdirat, AT_FDCWD, mark.c_str(), 0777);
}

}  // namespace

void say(std::initializer_list<std::string_view> parts) {
  if (!may_speak()) return;
  FixedText<1023> line;
  line << "hpcrun: ";
  for (const std::string_view part : parts) line << part;
  line << "\n";
  const SignalsBlocked blocked;
  const long result = system_call(SYS_write, 2, line.c_str(), line.view().size());
  if (result != -EPIPE && result != -EFBIG) return;
  // Nobody reads standard error any more, or it is at the limit on a file's size. The signal for
  // our write must not reach the program.
  const SignalMask caused = mask_of(result == -EPIPE ? SIGPIPE : SIGXFSZ);
  constexpr timespec kNoWait{};
  system_call(SYS_rt_sigtimedwait, &caused, nullptr, &kNoWait, sizeof caused);
}

void set_run_folder(const char* folder) {
  first_standard_error = standard_error();
  run_folder = folder;
}

bool is_first_to_say(std::string_view subject) {
  return run_folder == nullptr || leave_mark(record::checksum(subject)) != -EEXIST;
}

void say_once_in_run(std::string_view subject, std::initializer_list<std::string_view> parts) {
  if (may_speak() && is_first_to_say(subject)) say(parts);
}

std::string_view error_text(long result) {
  switch (-result) {
    case EACCES:
    case EPERM:
      return "permission denied";
    case EAGAIN:
      return "too many pending signals (see ulimit -i)";
    case EDQUOT:
      return "the disk quota is used up";
    case EFBIG:
      return "the file size limit is reached (see ulimit -f)";
    case EIO:
      return "the file system reports an input/output error";
    case EMFILE:
    case ENFILE:
      return "too many open files";
    case ENAMETOOLONG:
      return "the path is too long";
    case ENOENT:
    case ESTALE:
      return "it or its folder is gone";
    case ENOMEM:
      return "out of memory";
    case ENOSPC:
      return "the disk is full";
    case EROFS:
      return "the file system is read-only";
    default:
      return "the system refused";
  }
}

}  // namespace culprit::core
