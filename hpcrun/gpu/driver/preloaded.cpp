// Stands between a program and the CUDA driver, as CUPTI cannot change a call's arguments.
//
// A program reaches the driver in three ways: it links with it, it opens it and asks dlsym, or it
// asks cuGetProcAddress, as the runtime does. In each it gets the functions here, which pass the
// call on to the driver until the driver has loaded the plug-in, and then to that.
//
// This is in every process of a job, so it has no constructor and no C++ runtime. Others' code
// calls dlsym before any constructor has run, and with the loader's lock held.
#include <dlfcn.h>

#include <atomic>
#include <cstring>
#include <iterator>

#include "hpcrun/gpu/driver/hooks.h"

#undef cuGetProcAddress
#define CULPRIT_EXPORT extern "C" [[gnu::visibility("default")]]

// NOLINTBEGIN(bugprone-macro-parentheses): they are parts of declarations
#define CULPRIT_DECLARE(symbol, name, version, is_per_thread, parameters, arguments) \
  CULPRIT_EXPORT CUresult symbol parameters;
CULPRIT_DRIVER_HOOKS(CULPRIT_DECLARE)
CULPRIT_EXPORT CUresult cuGetProcAddress(const char*, void**, int, cuuint64_t);
CULPRIT_EXPORT CUresult cuGetProcAddress_v2(const char*, void**, int, cuuint64_t,
                                            CUdriverProcAddressQueryResult*);

namespace culprit::cuda {
namespace {

struct Entry {
  const char* symbol;
  const char* name;
  int version;
  bool is_per_thread;
  void* ours;
};

#define CULPRIT_ENTRY(symbol, name, version, is_per_thread, ...) \
  {#symbol, name, version, is_per_thread, reinterpret_cast<void*>(symbol)},
#define CULPRIT_INDEX(symbol, ...) k_##symbol,
#define CULPRIT_ALL_HOOKS(X)                               \
  X(cuGetProcAddress, "cuGetProcAddress", 11030, false)    \
  X(cuGetProcAddress_v2, "cuGetProcAddress", 12000, false) \
  CULPRIT_DRIVER_HOOKS(X)

enum Index { CULPRIT_ALL_HOOKS(CULPRIT_INDEX) };
const Entry kEntries[] = {CULPRIT_ALL_HOOKS(CULPRIT_ENTRY)};

std::atomic<void*> drivers_functions[std::size(kEntries)];
std::atomic<const Hooks*> installed;
using Dlsym = void* (*)(void*, const char*) noexcept;
std::atomic<Dlsym> next_dlsym;

Dlsym real_dlsym() {
  if (next_dlsym == nullptr) {
    next_dlsym = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", CULPRIT_FIRST_GLIBC));
  }
  return next_dlsym.load();
}

// Null while no driver is loaded. It is never another interposer's function, which might call ours.
void* drivers_function(std::size_t index) {
  if (void* known = drivers_functions[index]) return known;
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* found = library != nullptr ? real_dlsym()(library, kEntries[index].symbol) : nullptr;
  if (found == nullptr) dlerror();
  return drivers_functions[index] = found;
}

template <typename... Arguments>
CUresult call_driver(std::size_t index, Arguments... arguments) {
  const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(drivers_function(index));
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_INITIALIZED;
}

const Entry* entry_of(const char* symbol) {
  if (symbol == nullptr || symbol[0] != 'c' || symbol[1] != 'u') return nullptr;
  for (const Entry& entry : kEntries) {
    if (std::strcmp(entry.symbol, symbol) == 0) return &entry;
  }
  return nullptr;
}

bool is_in_tool(void* address) {
  Dl_info found{};
  if (dladdr(address, &found) == 0 || found.dli_fname == nullptr) return false;
  const char* slash = std::strrchr(found.dli_fname, '/');
  const char* file = slash != nullptr ? slash + 1 : found.dli_fname;
  const auto starts_with = [&](const char* start) { return std::strstr(file, start) == file; };
  return starts_with("libculprit-") || starts_with("libcupti.") || starts_with("libcuda.");
}

[[gnu::noinline]] void* look_up(void* library, const Entry& entry, void* caller) {
  void* const drivers = drivers_function(&entry - kEntries);
  const bool is_for_tool = is_in_tool(caller);
  void* const found = real_dlsym()(library, entry.symbol);
  // A program that probes for CUDA must not find it here.
  if (found == entry.ours && drivers == nullptr) return real_dlsym()(RTLD_NEXT, entry.symbol);
  return found != nullptr && found == drivers && !is_for_tool ? entry.ours : found;
}

// A newer version of a function may have other parameters. So what the driver gave is replaced
// only if it gives the same for a version that we know.
void replace(const char* name, void** function) {
  for (const Entry& entry : kEntries) {
    if (*function == nullptr || std::strcmp(entry.name, name) != 0) continue;
    void* known = nullptr;
    const cuuint64_t flags = entry.is_per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                                 : CU_GET_PROC_ADDRESS_LEGACY_STREAM;
    call_driver(k_cuGetProcAddress, name, &known, entry.version, flags);
    if (known != *function || drivers_function(&entry - kEntries) == nullptr) continue;
    *function = entry.ours;
    return;
  }
}

}  // namespace
}  // namespace culprit::cuda

using namespace culprit::cuda;

#define CULPRIT_LIST(...) __VA_ARGS__
#define CULPRIT_DEFINE(symbol, name, version, is_per_thread, parameters, arguments)   \
  CUresult symbol parameters {                                                        \
    const Hooks* hooks = installed;                                                   \
    if (hooks != nullptr && hooks->symbol != nullptr) return hooks->symbol arguments; \
    return call_driver(k_##symbol, CULPRIT_LIST arguments);                           \
  }
CULPRIT_DRIVER_HOOKS(CULPRIT_DEFINE)
// NOLINTEND(bugprone-macro-parentheses)

CUresult cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = call_driver(k_cuGetProcAddress, name, function, version, flags);
  if (result == CUDA_SUCCESS) replace(name, function);
  return result;
}

CUresult cuGetProcAddress_v2(const char* name, void** function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* status) {
  const CUresult result =
      call_driver(k_cuGetProcAddress_v2, name, function, version, flags, status);
  if (result == CUDA_SUCCESS) replace(name, function);
  return result;
}

// The loader searches by who calls it, so the call for all other names must be a jump. Clang
// makes none where it guards the stack.
CULPRIT_EXPORT __attribute__((no_stack_protector)) void* dlsym(void* library,
                                                               const char* symbol) noexcept {
  const Entry* entry = library != RTLD_NEXT ? entry_of(symbol) : nullptr;
  if (entry == nullptr) return real_dlsym()(library, symbol);
  return look_up(library, *entry, __builtin_return_address(0));
}

CULPRIT_EXPORT void culprit_install_driver_hooks(const Hooks* hooks) { installed = hooks; }

CULPRIT_EXPORT int culprit_probe_count(const char* kernel, const char* count,
                                       std::uint64_t* value) {
  const Hooks* hooks = installed;
  return hooks != nullptr && hooks->read_count(kernel, count, value) ? 1 : 0;
}
