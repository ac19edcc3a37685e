// Checks and combines extents on the host.
#include <kiln/ranges/shapes/broadcast.hpp>
#include <kiln/ranges/shapes/reshape.hpp>
#include <kiln/ranges/shapes/stencil.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <kiln/core/error.hpp>
#include "core/overflow.hpp"

namespace kiln::detail {
namespace {

std::string shown(AnyExtents extents) { return fmt::format("({})", fmt::join(extents, ", ")); }

[[noreturn]] void refuse_broadcast(AnyExtents a, AnyExtents b) {
  throw UsageError(fmt::format(
      "The shapes {} and {} do not broadcast: counted from the last axis, extents must be equal or "
      "1. To repeat a column along rows, give it the shape (rows, 1) with views::reshape.",
      shown(a), shown(b)));
}

}  // namespace

std::size_t volume_of(AnyExtents extents) {
  // Extents beside a zero count too, since a reduction may take that axis away.
  constexpr int bits = std::numeric_limits<std::ptrdiff_t>::digits;
  std::size_t volume = 1;
  for (const std::size_t extent : extents) {
    const auto product = checked_multiply_add(volume, std::max<std::size_t>(extent, 1));
    if (!product || *product >> bits != 0) {
      throw UsageError(fmt::format("The shape {} has more elements than {} bits can count.",
                                   shown(extents), bits));
    }
    volume = *product;
  }
  return std::ranges::count(extents, 0) != 0 ? 0 : volume;
}

void require_volume(AnyExtents extents, std::size_t size) {
  if (volume_of(extents) == size) return;
  throw UsageError(fmt::format("The shape {} has {} elements, but the range has {}.",
                               shown(extents), volume_of(extents), size));
}

void require_block(AnyExtents first, AnyExtents extents, AnyExtents whole) {
  for (std::size_t d = 0; d < whole.size(); ++d) {
    if (first[d] <= whole[d] && extents[d] <= whole[d] - first[d]) continue;
    throw UsageError(fmt::format("A block of the shape {} from {} does not lie within {}.",
                                 shown(extents), shown(first), shown(whole)));
  }
}

void require_axes(std::span<const int> axes) {
  for (std::size_t d = 0; d < axes.size(); ++d) {
    if (std::ranges::count(axes, static_cast<int>(d)) == 1) continue;
    throw UsageError(fmt::format("views::permute needs each axis from 0 to {} once, but got {}.",
                                 axes.size() - 1, fmt::join(axes, ", ")));
  }
}

void require_same_shape(AnyExtents target, AnyExtents source) {
  if (target.size() != source.size() || std::ranges::equal(target, source)) return;
  throw UsageError(fmt::format(
      "The shape {} cannot be assigned to {}. Use views::broadcast to repeat it, or kiln::copy to "
      "take its elements in order.",
      shown(source), shown(target)));
}

void join_shapes(std::span<std::size_t> extents, AnyExtents operand) {
  const auto tail = extents.last(operand.size());
  for (std::size_t d = 0; d < operand.size(); ++d) {
    if (tail[d] != operand[d] && tail[d] != 1 && operand[d] != 1)
      refuse_broadcast(extents, operand);
  }
  for (std::size_t d = 0; d < operand.size(); ++d) {
    if (tail[d] == 1) tail[d] = operand[d];
  }
}

void require_broadcast(AnyExtents from, AnyExtents to) {
  const auto fits = [](std::size_t a, std::size_t b) { return a == b || a == 1; };
  if (!std::ranges::equal(from, to.last(from.size()), fits)) refuse_broadcast(from, to);
}

void require_unshared(AnyExtents from, AnyExtents to) {
  if (volume_of(from) == volume_of(to) || volume_of(to) == 0) return;
  throw UsageError(fmt::format(
      "The shape {} is broadcast to {}, so its elements repeat and it cannot be written.",
      shown(from), shown(to)));
}

std::size_t axis_of(std::int64_t number, AnyExtents extents) {
  const auto rank = static_cast<std::int64_t>(extents.size());
  if (number >= -rank && number < rank) return number < 0 ? number + rank : number;
  throw UsageError(fmt::format("The shape {} has no axis {}.", shown(extents), number));
}

}  // namespace kiln::detail
