// Algorithms that compute new elements: iota, tabulate, generate, replace and adjacent_difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/find.hpp>
#include <kiln/dsl/random.hpp>
#include <kiln/ranges/views/compute.hpp>

namespace kiln {

/// `out[i] = f(i)`, where `i` is an `int64_t`.
template <OutputRange Out, class F>
void tabulate(Out&& out, const F& f, detail::CallSite site = {}) {
  const auto element = [&](const detail::IndexValue& i) { return detail::call(f, i); };
  detail::assign(out, detail::tabulated(out.size(), element), "tabulate", site);
}

/// `out[i] = first + i * step`. Integers are counted in 64 bits, and floats in the common type of
/// the output and the arguments.
template <OutputRange Out, detail::ScalarElement First = int, detail::ScalarElement Step = int>
void iota(Out&& out, First first = 0, Step step = 1, detail::CallSite site = {}) {
  using Given = detail::Arithmetic<First, Step>;
  using T = std::conditional_t<std::integral<Given>, std::int64_t,
                               detail::Arithmetic<Given, detail::RangeValue<Out>>>;
  using Wrapping = std::conditional_t<std::integral<T>, std::uint64_t, T>;
  const auto term = [&](const detail::IndexValue& i) {
    const auto sum =
        static_cast<Wrapping>(first) + kiln::cast<Wrapping>(i) * static_cast<Wrapping>(step);
    return kiln::cast<T>(sum);
  };
  kiln::tabulate(out, term, site);
}

/// `out[i] = f()`, run on the device for each element.
template <OutputRange Out, class F>
void generate(Out&& out, const F& f, detail::CallSite site = {}) {
  const auto element = [&](const detail::IndexValue& i) {
    return detail::call([&](const detail::IndexValue&) { return detail::invoke(f); }, i);
  };
  detail::assign(out, detail::tabulated(out.size(), element), "generate", site);
}

/// `out[i] = f(g)`, where `g` is `Rng(seed, i)`: `[](auto& g) { return g.normal(); }`.
template <OutputRange Out, class F>
void generate(Out&& out, std::uint64_t seed, const F& f, detail::CallSite site = {}) {
  const auto element = [&](const detail::IndexValue& i) {
    Rng stream(seed, i);
    return detail::invoke(f, stream);
  };
  kiln::tabulate(out, element, site);
}

/// Copies `in`, with `value` in place of each element for which `predicate` holds.
template <DeviceRange In, OutputRange Out, class P, detail::Broadcast X = detail::RangeValue<Out>>
void replace_copy_if(const In& in, Out&& out, const P& predicate, const X& value,
                     detail::CallSite site = {}) {
  using T = detail::RangeValue<Out>;
  const auto replaced = [&](const auto& v) {
    return kiln::select(detail::holds_for(predicate, v),
                        kiln::cast<T>(detail::broadcast_value(value)), kiln::cast<T>(v));
  };
  detail::assign(out, detail::mapped(in, replaced), "replace_copy", site);
}

/// Copies `in`, with `value` in place of each element that equals `old`.
template <DeviceRange In, OutputRange Out, detail::Broadcast Old = detail::RangeValue<In>,
          detail::Broadcast X = detail::RangeValue<Out>>
void replace_copy(const In& in, Out&& out, const Old& old, const X& value,
                  detail::CallSite site = {}) {
  kiln::replace_copy_if(in, out, detail::equals(old), value, site);
}

template <OutputRange R, class P, detail::Broadcast X = detail::RangeValue<R>>
void replace_if(R&& range, const P& predicate, const X& value, detail::CallSite site = {}) {
  kiln::replace_copy_if(range, range, predicate, value, site);
}

template <OutputRange R, detail::Broadcast Old = detail::RangeValue<R>,
          detail::Broadcast X = detail::RangeValue<R>>
void replace(R&& range, const Old& old, const X& value, detail::CallSite site = {}) {
  kiln::replace_copy_if(range, range, detail::equals(old), value, site);
}

/// `out[0] = in[0]`, and `out[i] = op(in[i], in[i - 1])`.
template <DeviceRange In, OutputRange Out, class F = std::minus<>>
void adjacent_difference(const In& in, Out&& out, const F& op = {}, detail::CallSite site = {}) {
  const std::size_t n = detail::common_size("adjacent_difference", in, out);
  // An item takes a pair of neighbours, so that no load needs a guard.
  const auto body = [&](const detail::IndexValue& i) {
    const auto left = detail::load_element(in, i);
    if (n > 1) {
      const detail::IndexValue next = detail::next_index(i);
      detail::store_element(out, next, detail::call(op, detail::load_element(in, next), left));
    }
    when(i == detail::IndexValue(), [&] { detail::store_element(out, i, left); });
  };
  detail::for_each_index(n > 1 ? n - 1 : n, body, site);
}

}  // namespace kiln
