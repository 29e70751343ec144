// In which contexts a thread waits for other threads or ranks, going by the names of its functions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace culprit::database {

struct Metadata;

enum class ThreadState : std::uint8_t {
  Working,
  Waiting,        // for other threads
  Communicating,  // waiting for other ranks
};

// A stub has the name of the function that it jumps to, but that call has not begun.
inline bool is_stub(std::string_view function) { return function.ends_with("@plt"); }

// By context.
std::vector<ThreadState> states_of_contexts(const Metadata& metadata);

}  // namespace culprit::database
