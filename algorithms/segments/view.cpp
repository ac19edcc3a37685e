// Records the search for an element's segment.
#include <kiln/algorithms/segments.hpp>

#include <fmt/core.h>

#include <kiln/core/error.hpp>
#include <kiln/dsl/control.hpp>

#include "algorithms/segments/offsets.hpp"
#include "engine/chunks.hpp"

namespace kiln::detail {
namespace {

// Each mark stands for 2^mark_bits elements.
constexpr int mark_bits = 5;

// The last segment from `low` to `high` that starts at or before `position`, as `low` does.
IndexValue segment_at(const Span& offsets, const IndexValue& position, const IndexValue& from,
                      const IndexValue& to) {
  Var<std::int64_t> low = from, high = to;
  run_loop([&] {
    run_when(term(low >= high), [] { run_break(); });
    const auto middle = from_term<IndexValue>(term((low + high + constant(1)) >> constant(1)));
    const auto reached = load_element(View<std::int64_t>(offsets), middle) <= position;
    low = kiln::select(reached, middle, low);
    high = kiln::select(reached, high, middle - constant(1));
  });
  return from_term<IndexValue>(term(low));
}

}  // namespace

Segments Segments::of(const AnyRange& offsets, CallSite site) {
  const Span own = copy_of(offsets, executor_of(offsets), site);
  const OffsetSummary all =
      check_offsets("views::segments", executor_of(own), AnyRange(own), std::nullopt, site);
  if (!std::in_range<std::ptrdiff_t>(all.last - all.first)) {
    throw UsageError(fmt::format("A range cannot have {} elements.", all.last - all.first));
  }
  return {own, all.first, static_cast<std::size_t>(all.last - all.first), site};
}

Segments::Segments(Span offsets, std::int64_t first, std::size_t size, CallSite site)
    : offsets_(std::move(offsets)),
      marks_(allocate_span(executor_of(offsets_), type_of<std::int64_t>(),
                           divide_up(size, 1 << mark_bits) + 1)),
      first_(first),
      size_(size) {
  const auto mark = [&](const IndexValue& k) {
    const IndexValue position = kiln::min(k << constant(mark_bits), index_value(size - 1)) + first;
    store_element(View<std::int64_t>(marks_), k,
                  segment_at(offsets_, position, IndexValue(), index_value(offsets_.count - 2)));
  };
  if (size != 0) for_each_index(marks_.count, mark, site);
}

Value<Segments::value_type> Segments::detail_load(const IndexValue& i) const {
  const View<std::int64_t> marks(marks_);
  const IndexValue mark = i >> constant(mark_bits), position = i + first_;
  const IndexValue low = load_element(marks, mark);
  const IndexValue segment =
      segment_at(offsets_, position, low, load_element(marks, mark + constant(1)));
  return kiln::make_tuple(segment, position - load_element(View<std::int64_t>(offsets_), segment));
}

}  // namespace kiln::detail
