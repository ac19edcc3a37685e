// Algorithms that move elements: reverse, rotate, swap_ranges, gather, scatter and permutations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/find.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/ranges/places.hpp>
#include <kiln/ranges/views/select.hpp>

namespace kiln {
namespace detail {

[[noreturn]] void refuse_middle(std::size_t middle, std::size_t size);

/// Exchanges two elements, in a trace.
template <class A, class B>
void swap_elements(A& a, const IndexValue& i, B& b, const IndexValue& j) {
  const auto x = load_element(a, i);
  const auto y = load_element(b, j);
  store_element(a, i, y);
  store_element(b, j, x);
}

/// Exchanges `count` elements from `first` upwards with as many from `last` downwards, with no
/// copy.
template <class R>
void swap_inwards(R& range, std::size_t first, std::size_t last, std::size_t count, CallSite site) {
  const auto body = [&](const IndexValue& i) {
    swap_elements(range, i + index_value(first), range, index_value(last) - i);
  };
  for_each_index(count, body, site, Overlap::allowed);
}

/// `to[i] = from[i]` where `predicate(stencil[i])` holds. Neither is touched elsewhere.
template <class From, class Stencil, class To, class P>
void copy_where(const char* algorithm, const From& from, const Stencil& stencil, const To& to,
                const P& predicate, CallSite site) {
  const auto body = [&](const IndexValue& i) {
    when(holds_at(stencil, i, predicate), [&] { store_element(to, i, load_element(from, i)); });
  };
  for_each_index(common_size(algorithm, from, stencil, to), body, site);
}

/// Steps to the next permutation in the order of `less`.
template <class R, class Less>
bool permute(R& range, const Less& less, CallSite site) {
  const std::size_t n = range.size();
  if (n < 2) return false;
  if constexpr (!Spanned<R>) {
    if (const AnyRange any = AnyRange::input_output(range); moves_when_written(any)) {
      bool found = false;
      change_copy(any, site, [&](const Span& copy) {
        const View<RangeValue<R>> view(copy);
        found = permute(view, less, site);
      });
      return found;
    }
  }
  const auto rises = [&](const IndexValue& i, const IndexValue& j) {
    return holds_for(less, load_element(range, i), load_element(range, j));
  };
  const std::size_t pivot = last_index(
      n - 1, [&](const IndexValue& i) { return rises(i, next_index(i)); }, site);
  const bool found = pivot != n - 1;
  if (found) {
    const std::size_t partner = last_index(
        n, [&](const IndexValue& j) { return rises(index_value(pivot), j); }, site);
    if (partner < n) swap_inwards(range, pivot, partner, 1, site);
  }
  const std::size_t tail = found ? pivot + 1 : 0;
  swap_inwards(range, tail, n - 1, (n - tail) / 2, site);
  return found;
}

}  // namespace detail

/// Reverses the elements in place, with no further memory.
template <OutputRange R>
void reverse(R&& range, detail::CallSite site = {}) {
  detail::swap_inwards(range, 0, range.size() - 1, range.size() / 2, site);
}

template <DeviceRange In, OutputRange Out>
void reverse_copy(const In& in, Out&& out, detail::CallSite site = {}) {
  detail::assign(out, views::reverse(in), "reverse_copy", site);
}

/// Copies the elements from `middle` on, and then those before it.
template <DeviceRange In, OutputRange Out>
void rotate_copy(const In& in, detail::Count middle, Out&& out, detail::CallSite site = {}) {
  if (middle.value > in.size()) detail::refuse_middle(middle.value, in.size());
  const auto rotated = [&](const detail::IndexValue& i) {
    const auto rest = detail::index_value(in.size() - middle.value);
    return detail::load_element(
        in, kiln::select(i < rest, i + detail::index_value(middle.value), i - rest));
  };
  detail::assign(out, detail::tabulated(in.size(), rotated), "rotate_copy", site);
}

/// Makes the element at `middle` the first, and returns where the first one went.
template <OutputRange R>
std::size_t rotate(R&& range, detail::Count middle, detail::CallSite site = {}) {
  kiln::rotate_copy(range, middle, range, site);
  return range.size() - middle.value;
}

/// Exchanges the elements of two ranges of one size.
template <OutputRange A, OutputRange B>
void swap_ranges(A&& a, B&& b, detail::CallSite site = {}) {
  const auto body = [&](const detail::IndexValue& i) { detail::swap_elements(a, i, b, i); };
  const std::size_t n = detail::common_size("swap_ranges", a, b);
  detail::require_apart("swap_ranges", {detail::AnyRange::output(a), n},
                        {detail::AnyRange::output(b), n}, detail::Sharing::in_pairs);
  detail::for_each_index(n, body, site);
}

/// `out[i] = in[indices[i]]`. Here and below, only checked mode tests the indices.
template <DeviceRange I, DeviceRange In, OutputRange Out>
void gather(const I& indices, const In& in, Out&& out, detail::CallSite site = {}) {
  detail::assign(out, views::gather(in, indices), "gather", site);
}

/// The same, only where `predicate(stencil[i])` holds.
template <DeviceRange I, DeviceRange Stencil, DeviceRange In, OutputRange Out,
          class P = std::identity>
void gather_if(const I& indices, const Stencil& stencil, const In& in, Out&& out,
               const P& predicate = {}, detail::CallSite site = {}) {
  detail::copy_where("gather_if", views::gather(in, indices), stencil, detail::hold(out), predicate,
                     site);
}

/// `out[indices[i]] = in[i]`. The indices should differ: see `views::gather`.
template <DeviceRange In, DeviceRange I, OutputRange Out>
void scatter(const In& in, const I& indices, Out&& out, detail::CallSite site = {}) {
  detail::check_writable<Out>();
  detail::assign(views::gather(out, indices), in, "scatter", site);
}

/// The same, only where `predicate(stencil[i])` holds.
template <DeviceRange In, DeviceRange I, DeviceRange Stencil, OutputRange Out,
          class P = std::identity>
void scatter_if(const In& in, const I& indices, const Stencil& stencil, Out&& out,
                const P& predicate = {}, detail::CallSite site = {}) {
  detail::check_writable<Out>();
  detail::copy_where("scatter_if", in, stencil, views::gather(out, indices), predicate, site);
}

/// Steps to the next permutation in dictionary order. From the last it goes to the first, and
/// returns false.
template <OutputRange R, class Less = std::less<>>
bool next_permutation(R&& range, const Less& less = {}, detail::CallSite site = {}) {
  return detail::permute(range, less, site);
}

/// Steps to the previous one. From the first it goes to the last, and returns false.
template <OutputRange R, class Less = std::less<>>
bool prev_permutation(R&& range, const Less& less = {}, detail::CallSite site = {}) {
  const auto greater = [&](const auto& a, const auto& b) { return detail::holds_for(less, b, a); };
  return detail::permute(range, greater, site);
}

}  // namespace kiln
