// Shows the OpenCL C that calls run.
#pragma once

#include <concepts>
#include <string>

#include <kiln/core/function_ref.hpp>

namespace kiln {
namespace detail {
std::string collect_sources(FunctionRef<void()> calls);
}

/// Runs `calls`, and returns the text of each program that it used on this thread, once each and in
/// order, whether it was built or found in a cache.
template <std::invocable F>
std::string source_of(F&& calls) {
  return detail::collect_sources([&] { static_cast<void>(calls()); });
}

}  // namespace kiln
