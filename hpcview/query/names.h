// What to call a frame.
#pragma once

#include <string>
#include <string_view>

#include "common/database/waiting_code.h"
#include "hpcview/query/place.h"

namespace culprit::query {

// A frame's whole name; one is made up from the address if it has none. Empty for loops and lines.
std::string full_name(const Place& place);

// Printable, and without the " [library]" that some names end in.
std::string bare_name(const Place& place);

// The bare name after all three steps below.
std::string brief_name(const Place& place);

inline bool is_mpi_call(std::string_view name) {
  return (name.starts_with("MPI_") || name.starts_with("PMPI_")) && !database::is_stub(name);
}

// "[libm.so.6]". Empty if it is not known.
std::string library_of(const Place& place);

std::string without_parameters(std::string_view name);
std::string without_templates(std::string_view name);
std::string without_call_operator(std::string text);

}  // namespace culprit::query
