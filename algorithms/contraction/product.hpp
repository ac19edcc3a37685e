// A matrix product, as the whole that `matmul` returns a view of.
#pragma once

#include "algorithms/contraction/contraction.hpp"
#include "ranges/hooks.hpp"
#include "ranges/whole.hpp"

namespace kiln::detail::contraction {

/// The extents of a product and its operands. A vector counts as one row on the left, and as one
/// column on the right.
struct ProductShape {
  /// Throws a `UsageError` that shows both shapes if they do not agree.
  ProductShape(ExtentList a, ExtentList b);
  ProductShape(const AnyRange& a, const AnyRange& b);

  ExtentList left, right;  ///< As the operands have them.
  ExtentList result;       ///< Batches, rows and columns.
  std::size_t depth;
};

class Product final : public Whole {
 public:
  /// `owner` keeps what the operands refer to.
  Product(std::shared_ptr<const void> owner, const AnyRange& left, const AnyRange& right,
          const Type& type, CallSite site)
      : Product(ProductShape(left, right), std::move(owner), left, right, type, site) {}
  /// The same for operands that have no shapes of their own.
  Product(ProductShape shape, std::shared_ptr<const void> owner, const AnyRange& left,
          const AnyRange& right, const Type& type, CallSite site);

  [[nodiscard]] const ProductShape& shape() const { return shape_; }
  [[nodiscard]] const AnyRange& left() const { return left_; }
  [[nodiscard]] const AnyRange& right() const { return right_; }
  /// Whether it has rows and columns enough to share operands between.
  [[nodiscard]] bool has_tiles() const;
  void as_contraction(const Executor& executor, FunctionRef<void(const Contraction&)> use) const;

  void note_buffers() const override;
  void store_to(const Executor& executor, const AnyRange& out) const override;
  void load_on_host(const IndexValue& i, std::span<Term> leaves) const override;

 private:
  [[nodiscard]] AnyExtents extents() const { return {shape_.result.data(), shape_.result.size()}; }
  [[nodiscard]] std::size_t first_row() const;
  /// The index in an operand, from the coordinates of the result and then that in depth.
  [[nodiscard]] IndexValue index_in(bool left, Leaves coordinates) const;
  void reduce_lines(const Executor& executor, const Contraction& job, const AnyRange& out) const;

  ProductShape shape_;
  std::shared_ptr<const void> owner_;
  AnyRange left_, right_;
};

}  // namespace kiln::detail::contraction
