#include "hpcrun/gpu/opencl/metrics/saved_objects.h"

#include <sys/mman.h>

#include "hpcrun/gpu/opencl/metrics/gate.h"

namespace culprit::opencl {
namespace {

template <typename Value>
Value about(cl_mem object, cl_mem_info what) {
  return ask<Value>(next.clGetMemObjectInfo, object, what).value_or(Value{});
}

// Some runtimes allocate only at a buffer's first use, and abort if they cannot.
bool has_address_space(std::size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

// A runtime for the CPU would fault on each page of a new buffer, which takes longer than copying.
// The mapping begins with its own length, for when the runtime has done with it.
cl_mem make_populated_buffer(cl_context context, std::size_t bytes) {
  constexpr std::size_t kHeaderBytes = 4096;  // keeps the buffer aligned
  const std::size_t length = kHeaderBytes + bytes;
  void* room = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (room == MAP_FAILED) return nullptr;
  *static_cast<std::size_t*>(room) = length;
  const auto unmap = [](cl_mem, void* start) { munmap(start, *static_cast<std::size_t*>(start)); };
  cl_mem buffer = next.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                                      static_cast<char*>(room) + kHeaderBytes, nullptr);
  if (buffer != nullptr && next.clSetMemObjectDestructorCallback(buffer, unmap, room) == CL_SUCCESS)
    return buffer;
  if (buffer != nullptr) next.clReleaseMemObject(buffer);
  unmap(nullptr, room);
  return nullptr;
}

}  // namespace

SavedObjects::~SavedObjects() {
  for (const Saved& saved : std::span{saved_, count_}) {
    if (saved.copy != nullptr) next.clReleaseMemObject(saved.copy);
  }
}

SavedObjects::Saved SavedObjects::describe(cl_mem object) {
  const auto type = about<cl_mem_object_type>(object, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER)
    return {object, nullptr, about<std::size_t>(object, CL_MEM_SIZE)};
  const auto size = [&](cl_image_info what) {
    return std::max<std::size_t>(ask<std::size_t>(next.clGetImageInfo, object, what).value_or(0),
                                 1);
  };
  const std::size_t layers = size(CL_IMAGE_ARRAY_SIZE);
  const bool has_rows_as_layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  Saved image{object,
              nullptr,
              size(CL_IMAGE_ELEMENT_SIZE),
              {size(CL_IMAGE_WIDTH), has_rows_as_layers ? layers : size(CL_IMAGE_HEIGHT),
               type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? layers : size(CL_IMAGE_DEPTH)}};
  for (const std::size_t count : image.pixels) image.bytes *= count;
  return image;
}

bool SavedObjects::save(cl_context context, const Written& written, metrics::Reason& why) {
  const std::span objects{written.objects, written.count};
  std::uint64_t bytes = 0;
  for (cl_mem object : objects) {
    if (std::ranges::count(objects, about<cl_mem>(object, CL_MEM_ASSOCIATED_MEMOBJECT)) > 0)
      continue;
    bytes += (saved_[count_++] = describe(object)).bytes;
  }
  if (bytes == 0) return true;
  if (!may_save(metric_request, bytes, true, why)) return false;
  bool has_room = has_address_space(2 * bytes);  // the kernel's own may be untouched so far
  for (Saved& saved : std::span{saved_, count_}) {
    if (has_room) saved.copy = make_populated_buffer(context, saved.bytes);
    if (has_room && saved.copy == nullptr)
      saved.copy = next.clCreateBuffer(context, CL_MEM_READ_WRITE, saved.bytes, nullptr, nullptr);
    has_room = saved.copy != nullptr;
  }
  if (has_room && copy_all(false)) return true;
  metrics::say_no_room(bytes, why);
  return false;
}

bool SavedObjects::restore() const { return copy_all(true); }

bool SavedObjects::copy_all(bool is_back) const {
  static constexpr std::size_t kOrigin[3] = {};
  for (const auto& [object, copy, bytes, pixels] : std::span{saved_, count_}) {
    cl_event done = nullptr;
    cl_int status = CL_SUCCESS;
    if (pixels[0] == 0) {
      status = next.clEnqueueCopyBuffer(queue_, is_back ? copy : object, is_back ? object : copy, 0,
                                        0, bytes, 0, nullptr, &done);
    } else if (is_back) {
      status = next.clEnqueueCopyBufferToImage(queue_, copy, object, 0, kOrigin, pixels, 0, nullptr,
                                               &done);
    } else {
      status = next.clEnqueueCopyImageToBuffer(queue_, object, copy, kOrigin, pixels, 0, 0, nullptr,
                                               &done);
    }
    if (status != CL_SUCCESS) return false;
    status = next.clWaitForEvents(1, &done);
    next.clReleaseEvent(done);
    if (status != CL_SUCCESS) return false;
  }
  return true;
}

}  // namespace culprit::opencl
