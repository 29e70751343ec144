#include "hpcrun/gpu/recording.h"

#include "common/record/kernel_metrics.h"
#include "hpcrun/control/control.h"
#include "hpcrun/core/gpu/names.h"
#include "hpcrun/core/instants.h"
#include "hpcrun/core/log/process_log.h"
#include "hpcrun/core/pause.h"
#include "hpcrun/gpu/calls.h"
#include "hpcrun/gpu/lifetime.h"
#include "hpcrun/gpu/metering.h"
#include "hpcrun/sources/timer/timers.h"

namespace culprit::gpu {
namespace {

using namespace core;
using namespace record;

std::atomic<const std::string_view*> given_options = nullptr;

void write(auto&& work) {
  if (!is_recording()) return;
  write_to_log([&](Encoder& encoder) { work(encoder.gpu()); });
  timer::drain_if_due();
}

Name name(const char* text, std::size_t size) { return number_name({text, size}, NameKind::Code); }

Name range_name(const char* text, std::size_t size) {
  return number_name({text, size}, NameKind::Range);
}

DeviceId add_device(Backend backend, const char* identity, const char* name) {
  DeviceId device{};
  write([&](GpuEncoder& log) { device = log.add_device(backend, identity, name); });
  if (device == DeviceId{}) return device;
  write_to_log([](Encoder& log) {
    // From now on pauses are logged with their times.
    if (!needs_instants() && is_paused()) log.add_pause(paused_since_ns, true);
    gpu_state.is_in_use = true;
  });
  if (current_thread != nullptr) timer::follow_by_wall_clock(*current_thread);
  return device;
}

StreamId add_stream(DeviceId device, std::uint32_t context, std::uint32_t number) {
  StreamId stream{};
  write([&](GpuEncoder& log) { stream = log.add_stream(device, context, number); });
  return stream;
}

void add_operations(const Operation* operations, std::size_t count) {
  write([&](GpuEncoder& log) { log.add_operations({operations, count}); });
}

void add_awaits(const Await* awaits, std::size_t count) {
  write([&](GpuEncoder& log) { log.add_awaits({awaits, count}); });
}

void add_clock_point(const ClockPoint* point) {
  write([&](GpuEncoder& log) { log.add_clock_point(*point); });
}

void add_gap(const Gap* gap) {
  write([&](GpuEncoder& log) { log.add_gap(*gap); });
}

void finish(Backend backend) {
  if (is_recording()) gpu_state.finished |= bit_of(backend);
}

const char* option(const char* name) {
  const std::string_view wanted = name;
  for (std::string_view rest = *given_options; !rest.empty();
       rest.remove_prefix(rest.find('\0') + 1)) {
    if (rest.starts_with(wanted) && rest[wanted.size()] == '=') return &rest[wanted.size() + 1];
  }
  return nullptr;
}

void attach(AttachmentKind kind, const char* bytes, std::size_t size) {
  if (!is_recording()) return;
  write_to_log([&](Encoder& log) {
    log.gpu().add_names();
    log.add_attachment(kind, {bytes, size});
  });
  timer::drain_if_due();
}

bool store_code(CodeId id, const char* bytes, std::size_t size) {
  bool is_stored = false;
  if (is_recording())
    write_to_log([&](Encoder& log) {
      is_stored = log.store(CodeIdBytes{id}.view(), {bytes, size});
    });
  return is_stored;
}

bool is_measuring() { return is_recording() && !control::is_thread_left_out(); }

constexpr Recorder kRecorder{.name = name,
                             .range_name = range_name,
                             .add_device = add_device,
                             .add_stream = add_stream,
                             .enter = enter,
                             .leave = leave,
                             .node_of_call = node_of_call,
                             .set_ranges = set_ranges,
                             .add_operations = add_operations,
                             .add_awaits = add_awaits,
                             .add_clock_point = add_clock_point,
                             .add_gap = add_gap,
                             .report_problem = report_problem,
                             .finish = finish,
                             .option = option,
                             .attach = attach,
                             .store_code = store_code,
                             .is_measuring = is_measuring,
                             .set_replaying = control::set_replaying,
                             .place = place,
                             .for_each_thread = for_each_thread};

}  // namespace

const Recorder* start_recorder(Backend backend, const std::string_view& options) {
  given_options = &options;
  if (backend != kHostBackend) gpu_state.attached |= bit_of(backend);
  return &kRecorder;
}

}  // namespace culprit::gpu
