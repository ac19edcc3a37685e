// Whole permutations: shuffle, shuffle_copy and is_permutation.
#pragma once

#include <cstddef>
#include <cstdint>

#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/sort.hpp>

namespace kiln {
namespace detail {

/// The image of `i` under the permutation of `size` indices that `seed` picks.
IndexValue shuffled_index(const IndexValue& i, std::size_t size, std::uint64_t seed);

}  // namespace detail

/// Writes the elements in a pseudo-random order, which depends only on `seed` and their number.
template <DeviceRange In, OutputRange Out>
void shuffle_copy(const In& in, Out&& out, std::uint64_t seed, detail::CallSite site = {}) {
  const auto draw = [&](const detail::IndexValue& i) {
    return detail::load_element(in, detail::shuffled_index(i, in.size(), seed));
  };
  detail::assign(out, detail::tabulated(in.size(), draw), "shuffle_copy", site);
}

/// `shuffle_copy` in place. It takes memory for a copy of the elements.
template <OutputRange R>
void shuffle(R&& range, std::uint64_t seed, detail::CallSite site = {}) {
  kiln::shuffle_copy(range, range, seed, site);
}

/// Whether `b` holds the elements of `a`, in any order. Elements are equal if all their scalars
/// are, so one with a NaN equals none.
template <DeviceRange A, DeviceRange B>
[[nodiscard]] bool is_permutation(const A& a, const B& b, detail::CallSite site = {}) {
  using T = std::common_type_t<detail::RangeValue<A>, detail::RangeValue<B>>;
  const Executor executor = executor_of(detail::AnyRange::input(a), detail::AnyRange::input(b));
  if (a.size() != b.size()) return false;
  Buffer<T> x(executor, a, site);
  Buffer<T> y(executor, b, site);
  kiln::sort(x, detail::ByScalars{}, {}, site);
  kiln::sort(y, detail::ByScalars{}, {}, site);
  const auto same = [&](const detail::IndexValue& i) {
    return detail::from_term<Value<bool>>(
        detail::same_scalars(detail::terms<T>(detail::load_element(x, i)),
                             detail::terms<T>(detail::load_element(y, i))));
  };
  return kiln::count_if(detail::tabulated(x.size(), same), std::identity{}, site) == x.size();
}

}  // namespace kiln
