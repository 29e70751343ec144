#include "hpcrun/core/unwind/libunwind_walker.h"

#if __has_include(<libunwind-common.h>)

#include <dlfcn.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include <cerrno>

#include "hpcrun/core/unwind/frame_rules.h"

// libunwind's names are macros for symbols that name the processor.
#define CULPRIT_TEXT_OF(symbol) #symbol
#define CULPRIT_FIND(library, name) \
  reinterpret_cast<decltype(&name)>(dlsym(library, CULPRIT_TEXT_OF(name)))  // NOLINT

namespace culprit::core {
namespace {

decltype(&unw_init_local2) begin_walk;
decltype(&unw_step) step;
decltype(&unw_get_reg) read_register;
decltype(&unw_is_signal_frame) was_interrupted;

bool is_marked_root(Frame frame) {
  FrameRules rules;
  return find_frame_rules(module_numbered(module_of(frame)).image, address_of(frame), rules) &&
         rules.return_address().kind == Rule::kUndefined;
}

Walk walk_frames(const ucontext_t& interrupted, std::span<Frame> frames) {
  unw_context_t context = interrupted;
  unw_cursor_t cursor;
  if (begin_walk(&cursor, &context, UNW_INIT_SIGNAL_FRAME) < 0) return {0, WalkEnd::NoUnwindInfo};
  const Generation generation = generation_for_walk();
  for (std::size_t depth = 0; depth < frames.size(); ++depth) {
    unw_word_t address = 0;
    read_register(&cursor, UNW_REG_IP, &address);
    // libunwind 1.6 says "signal frame" of the frame that the signal interrupted. The one before
    // it is the trampoline, which no call precedes either.
    if (depth > 0 && was_interrupted(&cursor) > 0) {
      if (depth > 1) frames[depth - 1] = Frame{static_cast<std::uint64_t>(frames[depth - 1]) + 1};
    } else if (depth > 0 && address != unmarked_roots().fiber_return_address) {
      --address;
    }
    frames[depth] = frame_at(find_module(address, generation), address);
    unw_word_t stack_pointer = 0;
    read_register(&cursor, UNW_REG_SP, &stack_pointer);
    if (unmarked_roots().is_in_fiber_root(frames[depth]) ||
        unmarked_roots().is_first_frame(stack_pointer)) {
      return {depth + 1, WalkEnd::Root};
    }
    const int result = step(&cursor);
    if (result > 0) continue;
    // libunwind also reports the end of the stack where it merely cannot go on.
    const bool at_root = result == 0 && is_marked_root(frames[depth]);
    return {depth + 1, at_root ? WalkEnd::Root : WalkEnd::NoUnwindInfo};
  }
  return {frames.size(), WalkEnd::TooDeep};
}

Walk walk(const ucontext_t& interrupted, std::span<Frame> frames) {
  const int programs_errno = errno;
  const Walk walk = walk_frames(interrupted, frames);
  errno = programs_errno;
  return walk;
}

}  // namespace

SecondUnwinder load_libunwind() {
  void* library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) {
    begin_walk = CULPRIT_FIND(library, unw_init_local2);
    step = CULPRIT_FIND(library, unw_step);
    read_register = CULPRIT_FIND(library, unw_get_reg);
    was_interrupted = CULPRIT_FIND(library, unw_is_signal_frame);
  }
  if (begin_walk && step && read_register && was_interrupted) return walk;
  dlerror();  // the program must not find our failure there
  return nullptr;
}

}  // namespace culprit::core

#else

culprit::core::SecondUnwinder culprit::core::load_libunwind() { return nullptr; }

#endif
