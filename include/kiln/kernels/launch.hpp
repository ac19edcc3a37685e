// Whole kernels, written as a lambda of one work-item.
#pragma once

#include <kiln/engine/grid.hpp>
#include <kiln/kernels/item.hpp>
#include <kiln/ranges/assign.hpp>

namespace kiln {
namespace detail {

/// Runs the hook `void body(long i)` on each item of `grid`, with `i` its id in dimension 0.
void run_launch(Trace& trace, const Grid& grid, CallSite site);

/// Records `f(item, arguments...)` as that hook.
template <class F, class... X>
void run_kernel_body(const F& f, const IndexValue& i, X&&... arguments) {
  const Item item(i);
  static_assert(std::invocable<const F&, const Item&, X&...>,
                "A kernel takes the item first, as in [&](auto item) { ... }, then one auto "
                "parameter for each argument. It must not be mutable.");
  static_assert(std::is_void_v<std::invoke_result_t<const F&, const Item&, X&...>>,
                "A kernel must return nothing. Store its results in a buffer.");
  f(item, arguments...);
}

}  // namespace detail

/// Runs `f(item)` for each item of `grid`, on the executor of the buffers that it captures. Overlap
/// between them is not resolved.
template <class F>
void launch(const Grid& grid, const F& f, detail::CallSite site = {}) {
  detail::Trace trace;
  detail::trace_hook<void(detail::Index)>(
      trace, "body", [&](const detail::IndexValue& i) { detail::run_kernel_body(f, i); });
  detail::run_launch(trace, grid, site);
}

template <class F>
void launch(const Executor& executor, const Grid& grid, const F& f, detail::CallSite site = {}) {
  const detail::Span anchor = detail::allocate_span(executor, detail::type_of<char>(), 0);
  const auto placed = [&](const Item& item) {
    detail::use_span(anchor);
    return f(item);
  };
  launch(grid, placed, site);
}

}  // namespace kiln
