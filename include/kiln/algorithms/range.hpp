// Device ranges: anything with a size whose elements a kernel can compute from an index.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <kiln/algorithms/span.hpp>
#include <kiln/core/access.hpp>
#include <kiln/dsl/reference.hpp>
#include <kiln/dsl/trace.hpp>

namespace kiln {

template <Element T, Access A = read_write>
class View;

namespace detail {

/// A range whose elements lie side by side in device memory.
template <class R>
concept Spanned = requires(const std::remove_cvref_t<R>& r) {
  { r.detail_span() } -> std::convertible_to<const Span&>;
};

template <class R>
concept Computed = requires(const std::remove_cvref_t<R>& r, const IndexValue& i) {
  r.detail_load(i);
  { r.size() } -> std::convertible_to<std::size_t>;
};

/// What `views::filter` makes. It has no size, only candidates, some of which are kept.
template <class R>
concept Filtered = requires(const std::remove_cvref_t<R>& r, const IndexValue& i) {
  r.detail_candidate(i);
  { r.detail_candidates() } -> std::convertible_to<std::size_t>;
};

template <class R>
using RangeValue = typename std::remove_cvref_t<R>::value_type;

}  // namespace detail

/// A buffer, a view or an expression.
template <class R>
concept DeviceRange = detail::Spanned<R> || detail::Computed<R>;

/// A device range or a filtered view: what a reduction and `for_each` take.
template <class R>
concept ReducibleRange = DeviceRange<R> || detail::Filtered<R>;

/// A device range whose elements lie in buffers, and so can be written.
template <class R>
concept OutputRange = detail::Spanned<R> ||
    (detail::Computed<R>&& requires(const std::remove_cvref_t<R>& r, const detail::IndexValue& i,
                                    const Value<detail::RangeValue<R>>& v) {
      r.detail_store(i, v);
    });

namespace detail {

template <class R>
inline constexpr bool is_view = false;
template <class T, Access A>
inline constexpr bool is_view<View<T, A>> = true;

constexpr Access without_writing(Access a) {
  const unsigned device = (a & device_write_only) | device_read_only;
  return static_cast<Access>(device | (host_reads(a) ? host_read_only : host_no_access));
}

/// Whether `have` allows all that `want` does.
constexpr bool permits(Access have, Access want) {
  return host_reads(have) >= host_reads(want) && host_writes(have) >= host_writes(want) &&
         device_reads(have) >= device_reads(want) && device_writes(have) >= device_writes(want);
}

/// What may be done through `R`. A const container is read-only; a view is not, like a `std::span`.
template <Spanned R>
inline constexpr Access access_of =
    std::is_const_v<std::remove_reference_t<R>> && !is_view<std::remove_cvref_t<R>>
        ? without_writing(std::remove_cvref_t<R>::access)
        : std::remove_cvref_t<R>::access;

template <class R>
concept Writable = OutputRange<R> &&(!Spanned<R> || device_writes(access_of<R>));

template <class R>
constexpr void check_readable() {
  if constexpr (Spanned<R>) {
    static_assert(device_reads(access_of<R>),
                  "This buffer is device_write_only, so a kernel cannot read it.");
  }
}

template <class R>
constexpr void check_writable() {
  static_assert(
      Writable<R>,
      "A kernel cannot write this range: it is const, device_read_only, or an expression.");
}

/// `range` in a form that can be kept: a container becomes a view of its storage.
template <class R>
auto hold(R&& range) {
  if constexpr (Spanned<R>) {
    return View<RangeValue<R>, access_of<R>>(range.detail_span());
  } else {
    return std::remove_cvref_t<R>(std::forward<R>(range));
  }
}

template <class R>
using Held = decltype(hold(std::declval<R>()));

/// Loads an element of `span`: in a trace, or for a lambda that runs on the host.
void load_from(const Span& span, Access access, const Term& index, std::span<Term> leaves);

/// Stores an element of an algorithm's output, in a trace.
void store_to(const Span& span, const Term& index, std::span<const Term> leaves);

/// The element at `i`, in a trace.
template <DeviceRange R>
Value<RangeValue<R>> load_element(const R& range, const IndexValue& i) {
  if constexpr (Spanned<R>) {
    check_readable<R>();
    Terms<RangeValue<R>> leaves;
    load_from(range.detail_span(), access_of<R>, term(i), leaves);
    return from_terms<Value<RangeValue<R>>>(leaves.data());
  } else {
    return Value<RangeValue<R>>(range.detail_load(i));
  }
}

/// Stores `x`, converted, at `i`, in a trace.
template <OutputRange R, class X>
void store_element(R&& range, const IndexValue& i, const X& x) {
  using T = RangeValue<R>;
  check_writable<R>();
  static_assert(ConvertsTo<X, T>, "The result does not convert to the output's element type.");
  if constexpr (Spanned<R>) {
    store_to(range.detail_span(), term(i), result_terms<T>(x));
  } else {
    range.detail_store(i, Value<T>(kiln::cast<T>(x)));
  }
}

/// A view that can store some parts of an element, as a zip of an input and an output can.
template <class R>
concept StoresChanges = requires(R& r, const IndexValue& i, const Value<RangeValue<R>>& v) {
  r.detail_update(i, v, v);
};

/// A range whose elements `for_each` may change.
template <class R>
concept Changeable = Writable<R> || StoresChanges<R>;

bool same_terms(std::span<const Term> a, std::span<const Term> b);

/// Stores at `i` whatever differs between `before` and `after`, in a trace.
template <class R, class T>
void update_element(R& range, const IndexValue& i, const Value<T>& before, const Value<T>& after) {
  if (same_terms(terms<T>(before), terms<T>(after))) return;
  if constexpr (StoresChanges<R>) {
    range.detail_update(i, before, after);
  } else if constexpr (Writable<R&>) {
    store_element(range, i, after);
  } else {
    refuse(
        "The lambda changes an element of a range that cannot be written: it is const, "
        "device_read_only, or computed. Take that parameter by value.");
  }
}

/// A position of a filtered view. `value` means something only if it is `kept`.
template <class T>
struct Candidate {
  Value<bool> kept;
  Value<T> value;
};

/// `f(candidate.value)` as a `U` if the candidate is kept. Otherwise zero, and `f` does not run.
template <class U, class T, class F>
Value<U> if_kept(const Candidate<T>& candidate, const F& f) {
  const auto guarded = [&](const Value<bool>& kept) {
    return kept ? Value<U>(kiln::cast<U>(call(f, candidate.value))) : Value<U>();
  };
  return call(guarded, candidate.kept);
}

/// The number of indices that a pass over `range` visits.
template <ReducibleRange R>
std::size_t extent_of(const R& range) {
  if constexpr (Filtered<R>) {
    return range.detail_candidates();
  } else {
    return range.size();
  }
}

/// The element at `i`, or the candidate if `range` is filtered.
template <ReducibleRange R>
auto element_at(const R& range, const IndexValue& i) {
  if constexpr (Filtered<R>) {
    return range.detail_candidate(i);
  } else {
    return load_element(range, i);
  }
}

/// Whether `predicate` holds for the arguments, as a traced value.
template <class P, class... X>
Value<bool> holds_for(const P& predicate, const X&... x) {
  return Value<bool>(kiln::cast<bool>(call(predicate, x...)));
}

/// Whether `range` has an element at `i` for which `predicate` holds.
template <ReducibleRange R, class P>
Value<bool> holds_at(const R& range, const IndexValue& i, const P& predicate) {
  if constexpr (Filtered<R>) {
    return if_kept<bool>(range.detail_candidate(i), predicate);
  } else {
    return holds_for(predicate, load_element(range, i));
  }
}

/// The range of `function(i)` for each `i` below `count`.
template <class F>
struct Tabulated {
  using value_type = ElementOf<std::invoke_result_t<const F&, const IndexValue&>>;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const {
    return Value<value_type>(function(i));
  }

  std::size_t count;
  F function;
};

template <class F>
Tabulated<F> tabulated(std::size_t count, F function) {
  return {count, std::move(function)};
}

/// A host size or position as a kernel's argument.
inline IndexValue index_value(std::size_t n) { return IndexValue(static_cast<std::int64_t>(n)); }

/// Records the hook `T name(long i)`.
template <Element T, DeviceRange R>
void trace_load(Trace& trace, std::string_view name, const R& range) {
  trace_hook<T(Index)>(trace, name, [&](const IndexValue& i) { return load_element(range, i); });
}

/// Records the hook `void name(long i, T value)`.
template <Element T, OutputRange R>
void trace_store(Trace& trace, std::string_view name, R&& range) {
  trace_hook<void(Index, T)>(
      trace, name, [&](const IndexValue& i, const Value<T>& v) { store_element(range, i, v); });
}

/// The executor of the trace's buffers, or the default one if it has none. Two throw.
Executor executor_of(const Trace& trace);

/// The executor that an algorithm on `range` runs on.
template <ReducibleRange R>
Executor executor_for(const R& range) {
  if constexpr (Spanned<R>) {
    return executor_of(range.detail_span());
  } else {
    Trace trace;
    trace_hook<void(Index)>(trace, "load", [&](const IndexValue& i) { element_at(range, i); });
    return executor_of(trace);
  }
}

/// A range that runs on a given executor, by holding an empty buffer there.
template <ReducibleRange R>
class Placed {
 public:
  using value_type = RangeValue<R>;

  Placed(const Executor& executor, const R& range)
      : anchor_(allocate_span(executor, type_of<char>(), 0)), range_(range) {}

  [[nodiscard]] std::size_t size() const requires DeviceRange<R> { return range_.size(); }
  [[nodiscard]] Value<value_type> detail_load(const IndexValue& i) const requires DeviceRange<R> {
    use_span(anchor_);
    return load_element(range_, i);
  }

  [[nodiscard]] auto detail_extents() const requires requires(const R& r) { r.detail_extents(); }
  { return range_.detail_extents(); }

  [[nodiscard]] std::size_t detail_candidates() const { return extent_of(range_); }
  [[nodiscard]] Candidate<value_type> detail_candidate(
      const IndexValue& i) const requires Filtered<R> {
    use_span(anchor_);
    return range_.detail_candidate(i);
  }

 private:
  Span anchor_;
  const R& range_;
};

}  // namespace detail
}  // namespace kiln

/// Adds the form of `algorithm` that takes an executor first, for input that holds no buffer. The
/// parentheses keep the standard's algorithm of that name out of the look-up.
#define KILN_DETAIL_ON_EXECUTOR(algorithm)                                                    \
  template <ReducibleRange R, class... Rest>                                                  \
  auto algorithm(const Executor& executor, const R& in, Rest&&... rest) {                     \
    return (algorithm)(::kiln::detail::Placed<R>(executor, in), std::forward<Rest>(rest)...); \
  }
