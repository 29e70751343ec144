// Fitting names into the columns of a terminal. All text here has been through `printable`.
#pragma once

#include <string>
#include <string_view>

namespace culprit::report {

std::size_t columns_of(std::string_view text);

// The start of `text`, with an ellipsis if it had to be cut.
std::string clipped(std::string_view text, std::size_t columns);

// A function's name without its parameters. If that is too wide it loses, in this order, its
// template arguments, its outer namespaces and its middle.
std::string short_name(std::string_view name, std::size_t columns);

}  // namespace culprit::report
