#include "hpcrun/agent/gpu_plugins.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "hpcrun/agent/process.h"
#include "hpcrun/agent/wrapper.h"
#include "hpcrun/gpu/recording.h"
#include "hpcrun/protocol/environment.h"

namespace culprit::agent {
namespace {

constexpr std::string_view kNewer = "KOKKOS_TOOLS_LIBS";
constexpr std::string_view kOlder = "KOKKOS_PROFILE_LIBRARY";

// In place: some runtimes find the auxiliary vector by walking past the environment's end.
void withdraw_kokkos_tool(const char* const* entries) {
  constexpr std::string_view kHarmless = "CULPRIT_NO_KOKKOS";
  static_assert(kNewer.size() == kHarmless.size());
  const std::string_view tool = protocol::Environment{entries}[kNewer];
  if (!tool.ends_with("/libculprit-ranges.so")) return;
  std::copy(kHarmless.begin(), kHarmless.end(), const_cast<char*>(tool.data()) - kNewer.size() - 1);
}

// Before the program sets a variable. It may be one that it sets only if there is none.
void make_way_for(const char* entry) {
  const std::string_view text = entry != nullptr ? entry : "";
  const std::string_view name{text.data(), std::min(text.find('='), text.size())};
  if (name != kNewer && name != kOlder) return;
  if (protocol::Environment{environ}[kNewer].ends_with("/libculprit-ranges.so"))
    unsetenv(kNewer.data());
}

}  // namespace

void yield_to_users_kokkos_tool(const char* const* entries) {
  if (!protocol::Environment{entries}[kOlder].empty()) withdraw_kokkos_tool(entries);
}

CULPRIT_WRAPPER(int, setenv, (const char* name, const char* value, int replaces)) {
  make_way_for(name);
  return CULPRIT_NEXT(setenv)(name, value, replaces);
}

CULPRIT_WRAPPER(int, putenv, (char* entry)) {
  make_way_for(entry);
  return CULPRIT_NEXT(putenv)(entry);
}

// Where GPU plug-ins find the agent; see gpu::find_recorder.
extern "C" [[gnu::visibility("default")]] const gpu::Recorder* culprit_gpu_recorder(
    std::uint32_t version, record::Backend backend) {
  start_once();
  if (version != gpu::kRecorderVersion || !is_measured()) return nullptr;
  const core::ProcessDescription& process = measured_process();
  const bool is_wanted = (process.wanted_backends & record::bit_of(backend)) != 0;
  return is_wanted ? gpu::start_recorder(backend, process.gpu_options) : nullptr;
}

}  // namespace culprit::agent
