// Preloaded into a program, unwinds its main thread with both our unwinder and libunwind at every
// tick of a fast timer, and at every instruction while the program has set the trap flag. Where the
// two disagree, `judge` looks for proof that libunwind is wrong. Writes its findings to the file
// named by ORACLE_REPORT:
//
//   point CLASS COUNT           how many points of each class were compared
//   disagreement COUNT VERDICT OURS | LIBUNWIND'S
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "hpcrun/core/unwind/frame_table.h"
#include "hpcrun/core/unwind/libunwind_walker.h"
#include "hpcrun/core/unwind/setup.h"

namespace {

using namespace culprit::core;

struct Path {
  Frame frames[256];
  Walk walk;

  [[nodiscard]] std::span<const Frame> used() const { return {frames, walk.depth}; }
  bool operator==(const Path& other) const {
    return walk.end == other.walk.end && std::ranges::equal(used(), other.used());
  }
};

struct Disagreement {
  Path ours, theirs;
  const char* verdict;
  long count;
};

Walker walker;
Extent stack;
SecondUnwinder libunwind;
timer_t timer;
Path last_step;
long points, complete, in_stubs, at_entries, below_signals, by_module[kMostModules];
Disagreement disagreements[512];
std::size_t disagreement_count;

const Image& image_of(Frame frame) { return module_numbered(module_of(frame)).image; }

bool is_signal_frame(Frame frame) {
  const auto description = find_frame_description(image_of(frame), address_of(frame));
  return description && description->is_signal_frame;
}

void classify(const Path& path) {
  const Frame leaf = path.frames[0];
  const auto description = find_frame_description(image_of(leaf), address_of(leaf));
  const auto* code = reinterpret_cast<const unsigned char*>(address_of(leaf));
  ++points;
  ++by_module[module_of(leaf)];
  complete += path.walk.end == WalkEnd::Root ? 1 : 0;
  in_stubs += code[0] == 0xff && code[1] == 0x25 ? 1 : 0;  // jmp *slot(%rip)
  at_entries += description && description->code.first == address_of(leaf) ? 1 : 0;
  below_signals += std::ranges::any_of(path.used(), is_signal_frame) ? 1 : 0;
}

// GCC's unwinder starts in this handler, so it first has to reach the interrupted frame.
bool gcc_agrees_with(const Path& path) {
  struct Progress {
    const Path& path;
    std::size_t matched;
  } progress{path, 0};
  const auto visit = [](_Unwind_Context* context, void* argument) {
    auto& [path, matched] = *static_cast<Progress*>(argument);
    const bool same = _Unwind_GetIP(context) - address_of(path.frames[matched]) <= 1;
    const bool go_on = same ? ++matched < path.walk.depth : matched == 0;
    return go_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(visit, &progress);
  return progress.matched == path.walk.depth;
}

// Going from one instruction straight to the next cannot change who the callers are.
bool continues_last_step(const Path& path) {
  constexpr std::uint64_t kLongestInstruction = 15;
  return last_step.walk.depth > 0 && last_step.walk.end == WalkEnd::Root &&
         address_of(path.frames[0]) - address_of(last_step.frames[0]) <= kLongestInstruction &&
         std::ranges::equal(path.used().subspan(1), last_step.used().subspan(1));
}

// Whether libunwind, where it parts from us, stops or goes on to an address that is in no binary.
bool derails(const Path& theirs, const Path& ours) {
  const auto parting = std::ranges::mismatch(ours.used(), theirs.used()).in2;
  return theirs.walk.end != WalkEnd::Root &&
         (parting == theirs.used().end() || module_of(*parting) == 0);
}

Disagreement* known_at(Frame leaf, const char* verdict) {
  for (Disagreement& known : std::span{disagreements, disagreement_count}) {
    if (known.ours.frames[0] == leaf && known.verdict == verdict) return &known;
  }
  return nullptr;
}

const char* judge(const Path& ours, const Path& theirs) {
  static constexpr char kChangesCallers[] = "libunwind-changes-callers";
  if (ours.walk.end != WalkEnd::Root) return derails(theirs, ours) ? "libunwind-derails" : "open";
  // What stepping showed for an instruction also holds when the timer hits it.
  if (continues_last_step(ours) || known_at(ours.frames[0], kChangesCallers))
    return kChangesCallers;
  // In _fini and the like, libunwind tries only the frame pointer. That is not theirs, so it skips
  // the caller, whose return address we found on top of the stack and followed to the root.
  if (!find_frame_description(image_of(ours.frames[0]), address_of(ours.frames[0]))) {
    const bool skips = theirs.walk.end != WalkEnd::Root || theirs.walk.depth < ours.walk.depth;
    return skips ? "libunwind-skips-caller" : "open";
  }
  return gcc_agrees_with(ours) ? "gcc-agrees-with-us" : "open";
}

void note_disagreement(const Path& ours, const Path& theirs) {
  const char* verdict = judge(ours, theirs);
  if (Disagreement* known = known_at(ours.frames[0], verdict)) {
    ++known->count;
    return;
  }
  if (disagreement_count == std::size(disagreements)) std::abort();
  disagreements[disagreement_count++] = {ours, theirs, verdict, 1};
}

void arm() {
  // Counted from now, so that the program runs however long a comparison takes.
  const itimerspec soon{.it_value = {0, 40'000}};
  timer_settime(timer, 0, &soon, nullptr);
}

void compare(int signal, siginfo_t*, void* interrupted) {
  static Path ours;
  static Path theirs;
  const auto& context = *static_cast<ucontext_t*>(interrupted);
  ours.walk = walker.walk(Registers{context}, stack, ours.frames);
  theirs.walk = libunwind(context, std::span{theirs.frames});
  classify(ours);
  if (ours != theirs) note_disagreement(ours, theirs);
  if (signal == SIGTRAP) {
    last_step = ours;
  } else {
    arm();
  }
}

void print(FILE* file, const Path& path) {
  for (const Frame frame : path.used()) {
    const std::string_view name = module_numbered(module_of(frame)).path;
    const std::string_view base = name.substr(name.rfind('/') + 1);
    std::fprintf(file, " %.*s+%#lx", static_cast<int>(base.size()), base.data(),
                 address_of(frame) - image_of(frame).bias);
  }
  std::fprintf(file, " end=%d", static_cast<int>(path.walk.end));
}

[[gnu::destructor]] void report() {
  const SignalsBlocked blocked;
  timer_delete(timer);
  FILE* file = std::fopen(std::getenv("ORACLE_REPORT"), "w");
  std::fprintf(file, "point all %ld\npoint complete %ld\npoint stub %ld\n", points, complete,
               in_stubs);
  std::fprintf(file, "point entry %ld\npoint signal %ld\n", at_entries, below_signals);
  for (std::uint32_t number = 0; number < kMostModules; ++number) {
    if (by_module[number] == 0) continue;
    const std::string_view name = module_numbered(number).path;
    const std::string_view base = name.empty() ? "unknown" : name.substr(name.rfind('/') + 1);
    std::fprintf(file, "point %.*s %ld\n", static_cast<int>(base.size()), base.data(),
                 by_module[number]);
  }
  for (const Disagreement& found : std::span{disagreements, disagreement_count}) {
    std::fprintf(file, "disagreement %ld %s", found.count, found.verdict);
    print(file, found.ours);
    std::fprintf(file, " |");
    print(file, found.theirs);
    std::fprintf(file, "\n");
  }
  std::fclose(file);
}

[[gnu::constructor]] void start() {
  unsetenv("LD_PRELOAD");
  set_up_unwinding(std::getenv("ORACLE_MEMORY_MAP") != nullptr);
  stack = first_stack();
  libunwind = load_libunwind();
  if (libunwind == nullptr) std::abort();
  struct sigaction action {};
  action.sa_sigaction = compare;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGTRAP, &action, nullptr);
  sigaction(SIGRTMAX, &action, nullptr);
  sigevent notice{.sigev_signo = SIGRTMAX, .sigev_notify = SIGEV_THREAD_ID};
  notice._sigev_un._tid = static_cast<int>(system_call(SYS_gettid));
  timer_create(CLOCK_MONOTONIC, &notice, &timer);
  arm();
}

}  // namespace
