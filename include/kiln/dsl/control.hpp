// The explicit forms of control flow: when, loop and loop_while.
#pragma once

#include <concepts>
#include <type_traits>

#include <kiln/dsl/math.hpp>

namespace kiln {
namespace detail {

template <class F, class... X>
void run_body(const F& body, X&&... x) {
  static_assert(std::invocable<const F&, X...>,
                "This body cannot be called. A loop's body takes (auto i) or nothing, any other "
                "takes nothing, and none may be mutable.");
  static_assert(std::is_void_v<std::invoke_result_t<const F&, X...>>,
                "A body must return nothing. To keep a result, assign it to a kiln::Var.");
  body(std::forward<X>(x)...);
}

/// The type that a loop counts in.
template <class A, class B>
using Counter = Result<ArithmeticOf<A, B>, A, B, Hybrid<int>>;

template <class F, class I>
void run_counted_body(const F& body, I i) {
  if constexpr (std::invocable<const F&>) {
    run_body(body);
  } else {
    run_body(body, i);
  }
}

/// How many steps lead from `first` to just before `last`, in the unsigned form of `type`.
Term count_steps(const Term& first, const Term& last, const Term& step, Kind type);

/// What `when` returns.
class [[maybe_unused]] Otherwise {
 public:
  explicit Otherwise(const Term& condition) : condition_(condition) {}

  /// Runs `body` where the condition was false.
  template <class F>
  void otherwise(const F& body, CallSite site = {}) && {
    run_when(
        operate(Op::complement, Kind::boolean, {condition_}), [&] { run_body(body); },
        origin_of<F>(site));
  }

 private:
  Term condition_;
};

}  // namespace detail

/// Runs `body` if `condition` holds. Unlike a native `if`, it rejoins at its end.
template <detail::ScalarOperand C, class F>
detail::Otherwise when(const C& condition, const F& body, detail::CallSite site = {}) {
  const detail::Term now = detail::convert(detail::term(condition), detail::Kind::boolean);
  detail::run_when(
      now, [&] { detail::run_body(body); }, detail::origin_of<F>(site));
  return detail::Otherwise(now);
}

/// Runs `body(i)` for each `i` in [first, last). Both bounds are read once.
template <detail::IntegerOperand A, detail::IntegerOperand B, class F>
requires(!detail::IntegerOperand<F>) void loop(const A& first, const B& last, const F& body,
                                               detail::CallSite site = {}) {
  using I = std::remove_const_t<detail::Counter<A, B>>;
  detail::run_for(
      detail::term(first), detail::term(last), detail::kind_of<detail::ElementOf<I>>,
      [&](const detail::Term& i) { detail::run_counted_body(body, detail::from_term<I>(i)); },
      detail::origin_of<F>(site));
}

/// As above, in steps of `step`: a negative one counts down while `i > last`, and zero runs
/// nothing. The counter never overflows.
template <detail::IntegerOperand A, detail::IntegerOperand B, detail::IntegerOperand S, class F>
void loop(const A& first, const B& last, const S& step, const F& body, detail::CallSite site = {}) {
  using T = detail::ArithmeticOf<A, B>;
  using U = std::make_unsigned_t<T>;
  using Unsigned = std::remove_const_t<detail::Result<U, A, B, S, detail::Hybrid<int>>>;
  const Unsigned start(kiln::cast<U>(kiln::cast<T>(first)));
  const Unsigned stride(kiln::cast<U>(step));
  const auto steps = detail::from_term<Unsigned>(detail::count_steps(
      detail::term(first), detail::term(last), detail::term(step), detail::kind_of<T>));
  loop(
      constant(U{0}), steps,
      [&](const auto& k) { detail::run_counted_body(body, kiln::cast<T>(start + k * stride)); },
      site);
}

/// Leaves the innermost loop at once.
inline void break_loop() { detail::run_break(); }

/// Runs `body` for as long as `condition()` holds.
template <class C, class F>
void loop_while(const C& condition, const F& body, detail::CallSite site = {}) {
  static_assert(std::invocable<const C&>,
                "loop_while tests its condition before every pass, so it takes a callable: write "
                "[&] { return i < n; }.");
  detail::run_while([&] { return detail::result_terms<bool>(condition())[0]; },
                    [&] { detail::run_body(body); }, detail::origin_of<F>(site));
}

}  // namespace kiln
