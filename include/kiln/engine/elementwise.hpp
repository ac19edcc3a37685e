// Runs a traced body once for each index.
#pragma once

#include <cstddef>

#include <kiln/core/call_site.hpp>
#include <kiln/dsl/trace.hpp>

namespace kiln::detail {

enum class Overlap { input_first, allowed };

/// Runs the hook `void body(long i)` for each `i` below `n`.
void run_elementwise(Trace& trace, std::size_t n, CallSite site,
                     Overlap overlap = Overlap::input_first);

/// Traces `body(i)` and runs it for each `i` below `n`.
template <class F>
void for_each_index(std::size_t n, const F& body, CallSite site,
                    Overlap overlap = Overlap::input_first) {
  Trace trace;
  trace_hook<void(Index)>(trace, "body", body);
  run_elementwise(trace, n, site, overlap);
}

}  // namespace kiln::detail
