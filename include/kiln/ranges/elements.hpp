// Reads and writes the elements of any device range, in a trace.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <kiln/core/function_ref.hpp>
#include <kiln/ranges/range.hpp>

namespace kiln::detail {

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

/// The result of `find`, which says where an output's element lies. What it reads is known as
/// indices, which must outlast the stores.
IndexValue output_position(FunctionRef<IndexValue()> find);

using PlaceVisitor = FunctionRef<void(const Span&, const IndexValue&)>;

/// Calls `visit` with each buffer and index that storing the element at `i` writes, in a trace.
template <class R>
void visit_places(const R& range, const IndexValue& i, PlaceVisitor visit) {
  if constexpr (Spanned<R>) {
    visit(range.detail_span(), i);
  } else {
    range.detail_places(i, visit);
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

/// The opposite of `predicate`, for the length of one call.
template <class P>
auto negated(const P& predicate) {
  return [&predicate](const auto& v) { return !holds_for(predicate, v); };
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

}  // namespace kiln::detail
