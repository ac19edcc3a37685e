// The gradient of the result by what one storage holds, and the ways to add to it.
#pragma once

#include "algorithms/gradient/forms.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail::gradient {

/// The elements `offset` plus each coordinate of a shape times its factor. No two are the same.
struct Lattice {
  [[nodiscard]] bool is_dense() const { return factors == row_major(extents); }
  [[nodiscard]] bool lies_within(std::size_t count) const;
  /// In a trace, the element for the flat index `i` of the shape.
  [[nodiscard]] IndexValue at(const IndexValue& i) const;

  Shape extents;
  std::vector<std::int64_t> factors;
  std::int64_t offset = 0;
};

/// Writes the scalars for the flat index `i`.
using Values = FunctionRef<void(const IndexValue& i, std::span<Term> leaves)>;

/// Stores `in` in `out` throughout a shape. It goes by coordinates only if it is `shaped`.
void copy_over(const Shape& extents, bool shaped, const AnyRange& in, const AnyRange& out,
               CallSite site);
/// The same for a body with stores of its own.
void visit_over(const Shape& extents, bool shaped, FunctionRef<void(const IndexValue&)> body,
                CallSite site);
void fill_with_zeros(const Span& span, CallSite site);

/// It has the storage's layout, but floats in place of halves. Its integers are zero.
class GradientBuffer {
 public:
  /// It may use the `spare` memory, which is then null.
  GradientBuffer(const Executor& executor, StorageHandle& spare)
      : executor_(executor), spare_(&spare) {}

  /// Whether it is all zero, and so has no memory.
  [[nodiscard]] bool is_zero() const { return !sum.storage; }
  /// Returns what it was.
  Span reset() { return {std::move(sum.storage), 0, sum.count, sum.type}; }
  /// Offers the memory of a gradient that is used up to the next one of its size.
  void recycle(const Span& used) const { *spare_ = used.storage; }
  [[nodiscard]] const Executor& executor() const { return executor_; }

  /// Sees that it has memory. Returns true if that holds nothing yet, because the caller is about
  /// to reach all of it by `lattice`, which may be null.
  bool open(const Lattice* lattice, CallSite site);
  /// In a trace, adds `leaves` to the element for `i`, or stores them if the memory is `fresh`.
  void add_at(const Lattice& lattice, bool fresh, const IndexValue& i, Leaves leaves) const;
  /// Adds `values` to those elements of `lattice` that exist.
  void add(const Lattice& lattice, Values values, bool shaped, CallSite site);

  Span sum;

 private:
  [[nodiscard]] Span dense_part(const Lattice& lattice) const;

  Executor executor_;
  StorageHandle* spare_;
};

}  // namespace kiln::detail::gradient
