// Tells whether two tapes do the same.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dsl/ir.hpp"

namespace kiln::detail {

struct Recording;

/// The nodes from `first` up to `last`.
struct TapeSpan {
  Id first = 0;
  Id last = 0;
};

/// A hash of the last hook's effects before `end`, with the values that they use, but without
/// those in `omitted`. Slots count by their bits. The first `inherited` resources count by their
/// number, and the others by their elements.
std::uint64_t digest_of(const Recording& recording, std::size_t inherited, Id end,
                        TapeSpan omitted);

}  // namespace kiln::detail
