// Checks the shape of a kernel launch.
#include <kiln/engine/grid.hpp>

#include <fmt/core.h>

#include <kiln/core/error.hpp>

namespace kiln {

void detail::refuse_negative_count(std::int64_t value) {
  throw UsageError(fmt::format("A size cannot be negative, but {} was given.", value));
}

Grid Grid::with_group(std::initializer_list<detail::Count> group) const {
  if (group.size() != dimensions_) {
    throw UsageError(
        fmt::format("The grid has {} dimension(s) but its group has {}. Give one size for each.",
                    dimensions_, group.size()));
  }
  Grid grid = *this;
  grid.group_ = {1, 1, 1};
  std::size_t d = 0;
  for (const detail::Count size : group) {
    if (size.value == 0) throw UsageError("A work-group's sizes must be at least 1.");
    if (extents_[d] % size.value != 0) {
      throw UsageError(fmt::format(
          "The group size {} does not divide the grid's extent {} in dimension {}. A grid is never "
          "rounded up: pass a multiple of {} and test the index in the kernel.",
          size.value, extents_[d], d, size.value));
    }
    grid.group_[d++] = size.value;
  }
  return grid;
}

}  // namespace kiln
