// The sample by which a selection narrows its range down.
#pragma once

#include <kiln/algorithms/selection.hpp>

namespace kiln::detail {

/// A sample of a range, and two ranks in it between which one rank of the range almost surely lies.
struct Bracket {
  std::size_t samples;  ///< Zero if sorting everything is as quick.
  std::size_t low;
  std::size_t high;
};

Bracket bracket_of(std::size_t rank, std::size_t size);

/// Where in a range of `size` elements the sample's element `i` comes from.
IndexValue sampled_index(const IndexValue& i, std::size_t samples, std::size_t size);

}  // namespace kiln::detail
