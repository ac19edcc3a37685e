// Checks the offsets of segments.
#pragma once

#include <optional>

#include <kiln/ranges/any_range.hpp>

namespace kiln::detail {

struct OffsetSummary {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t longest = 0;  ///< Of the segments.
};

/// Throws unless `offsets`, which are loaded as 64-bit integers, rise from zero or more, and up to
/// at most `values` if that is given. It waits.
OffsetSummary check_offsets(const char* algorithm, const Executor& executor,
                            const AnyRange& offsets, std::optional<std::size_t> values,
                            CallSite site);

[[noreturn]] void refuse_offset(const char* algorithm, std::int64_t bad,
                                std::optional<std::size_t> values);

}  // namespace kiln::detail
