#include "hpcrun/core/message.h"

#include <cerrno>

#include "hpcrun/core/fixed_text.h"
#include "hpcrun/core/system.h"

namespace culprit::core {

void say(std::initializer_list<std::string_view> parts) {
  FixedText<1023> line;
  line << "hpcrun: ";
  for (const std::string_view part : parts) line << part;
  line << "\n";
  const SignalsBlocked blocked;
  if (system_call(SYS_write, 2, line.c_str(), line.view().size()) != -EPIPE) return;
  // Nobody reads standard error any more. The SIGPIPE for our write must not reach the program.
  const SignalMask broken_pipe = mask_of(SIGPIPE);
  constexpr timespec kNoWait{};
  system_call(SYS_rt_sigtimedwait, &broken_pipe, nullptr, &kNoWait, sizeof broken_pipe);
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
