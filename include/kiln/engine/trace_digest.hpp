// Lets processes find out whether they have traced the same code.
#pragma once

#include <cstdint>

#include <kiln/dsl/trace.hpp>

namespace kiln::detail {

/// A hash of the operations in `trace` and of the host numbers that they use, but of no address.
std::uint64_t trace_digest(const Trace& trace);

}  // namespace kiln::detail
