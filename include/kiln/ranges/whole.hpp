// Ranges whose elements are computed together, as those of a matrix product are.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <kiln/ranges/shape.hpp>

namespace kiln::detail {

class Whole;

/// The element at `i`. Where the present call cannot take each element as it is computed, this
/// computes all of them first.
void load_from_whole(const Whole& whole, const IndexValue& i, std::span<Term> leaves);

template <class T, std::size_t N>
struct WholeRange {
  using value_type = T;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] const Extents<N>& detail_extents() const { return detail_shape; }

  [[nodiscard]] Value<T> detail_load(const IndexValue& i) const {
    Terms<T> leaves;
    load_from_whole(*whole, i, leaves);
    return from_terms<Value<T>>(leaves.data());
  }

  std::shared_ptr<const Whole> whole;
  Extents<N> detail_shape;
  std::size_t count;
};

}  // namespace kiln::detail
