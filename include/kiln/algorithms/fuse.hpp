// fuse: runs ordinary host code, and plans the calls in it together.
#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

namespace kiln {
namespace detail {

/// While it lasts, this thread's calls are held back.
class FuseScope {
 public:
  FuseScope();
  FuseScope(const FuseScope&) = delete;
  FuseScope& operator=(const FuseScope&) = delete;
  /// The outermost scope queues what is held. An error in that is thrown, unless an exception is
  /// already leaving the scope.
  ~FuseScope() noexcept(false);

 private:
  bool outermost_;
  int exceptions_;
};

struct Fuse {
  template <std::invocable F>
  std::invoke_result_t<F> operator()(F&& body) const {
    const FuseScope scope;
    return std::invoke(std::forward<F>(body));
  }
};

}  // namespace detail

/// `fuse(body)` calls `body` once and returns what it does. Kiln's calls in it, on this thread, are
/// held back until a result is needed, and are then joined into few kernels. Arithmetic keeps its
/// bits; math functions and float reductions may differ within their bounds. Errors of builds and
/// of memory come when the work is queued, at the latest when `fuse` returns.
inline constexpr detail::Fuse fuse;

}  // namespace kiln
