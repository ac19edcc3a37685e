// Begins and ends the scopes of `fuse`, and lends windows to their threads.
#include <kiln/algorithms/fuse.hpp>

#include "algorithms/contraction/held_table.hpp"
#include "algorithms/fusion/window.hpp"

namespace kiln::detail {
namespace {

using fusion::Window;
using SpareWindows = fusion::Spares<Window>;

// A list of the windows that this thread has open.
constinit thread_local Window* open_windows = nullptr;

Window& window_for(const Executor& executor) {
  for (Window* window = open_windows; window != nullptr; window = window->next) {
    if (window->serves(executor)) return *window;
  }
  Window* const window = &SpareWindows::borrow();
  window->open(executor);
  window->next = std::exchange(open_windows, window);
  return *window;
}

bool hold_in_window(const Executor& executor, const Trace& trace, const Offer& offer) {
  return window_for(executor).hold(trace, offer);
}

std::exception_ptr close_windows() {
  std::exception_ptr any_error = contraction::close_held_table();
  while (Window* const window = open_windows) {
    open_windows = window->next;
    if (const std::exception_ptr error = window->close()) any_error = error;
    SpareWindows::give_back(*window);
  }
  return any_error;
}

}  // namespace

FuseScope::FuseScope()
    : outermost_(!std::exchange(holding_calls, true)), exceptions_(std::uncaught_exceptions()) {
  hold_call = hold_in_window;
}

FuseScope::~FuseScope() noexcept(false) {
  if (!outermost_) return;
  holding_calls = false;
  const std::exception_ptr error = close_windows();
  if (error && std::uncaught_exceptions() == exceptions_) std::rethrow_exception(error);
}

}  // namespace kiln::detail
