// Finds the contraction in a reduction along an axis whose operands are broadcast.
#pragma once

#include <optional>

#include "algorithms/contraction/captured.hpp"
#include "algorithms/contraction/product.hpp"

namespace kiln::detail::contraction {

/// It owns all that it needs, so it may outlast the call.
class AllPairs {
 public:
  /// Nothing if the elements are no function of a left and a right value, or tiles would not pay.
  static std::optional<AllPairs> find(const Lines& lines, const Fold& fold);

  void as_contraction(FunctionRef<void(const Contraction&)> use) const;
  [[nodiscard]] std::array<const Captured*, 2> functions() const { return {&element_, &combine_}; }

  /// Where the code of an element is cut in three.
  struct Cut {
    std::size_t first_row = 0, first_column = 0;
    /// The left values, and then the right ones.
    SmallVector<Id, 16> values = {};
    std::size_t lefts = 0;
  };

 private:
  AllPairs(Captured element, ExtentList extents, Cut cut, const Lines& lines, const Fold& fold);

  /// Its parameters are the coordinates of the result, and then that in depth.
  Captured element_;
  Captured combine_;
  ExtentList extents_;
  Cut cut_;
  std::size_t depth_;
  const Type *left_, *right_;
  FoldOrder order_;
  CallSite site_;
};

}  // namespace kiln::detail::contraction
