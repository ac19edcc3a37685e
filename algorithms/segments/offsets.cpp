// Reduces offsets to their ends, their longest step and their first fault.
#include "algorithms/segments/offsets.hpp"

#include <fmt/core.h>

#include <kiln/algorithms/reduce.hpp>
#include <kiln/core/error.hpp>

#include "ranges/hooks.hpp"

namespace kiln::detail {

OffsetSummary check_offsets(const char* algorithm, const Executor& executor,
                            const AnyRange& offsets, std::optional<std::size_t> values,
                            CallSite site) {
  using Findings = Vec<std::int64_t, 4>;
  const auto count = static_cast<std::int64_t>(offsets.size());
  const std::int64_t most = values ? static_cast<std::int64_t>(*values) : INT64_MAX;
  // The greatest of each is wanted, so a bad offset is numbered from the end.
  const auto findings = [&](const IndexValue& s) {
    const IndexValue zero;
    const auto own = from_term<IndexValue>(leaves_at(offsets, s)[0]);
    const auto before =
        from_term<IndexValue>(leaves_at(offsets, kiln::max(s - constant(1), zero))[0]);
    const auto bad = either(either(own<zero, own> most), own < before);
    const auto step = cast<std::uint64_t>(own) - cast<std::uint64_t>(before);
    return kiln::make<Findings>(kiln::select(bad, count - s, zero),
                                kiln::select(s == zero, own, zero), own, step);
  };
  const Findings found =
      kiln::reduce(executor, tabulated(offsets.size(), findings), Findings{}, maximum{}, site);
  if (found.x != 0) refuse_offset(algorithm, count - found.x, values);
  return {found.y, found.z, found.w};
}

void refuse_offset(const char* algorithm, std::int64_t bad, std::optional<std::size_t> values) {
  throw UsageError(fmt::format(
      "{} needs offsets that never descend and {}, but offset {} does not.", algorithm,
      values ? fmt::format("lie within its {} values", *values) : "start at zero or more", bad));
}

}  // namespace kiln::detail
