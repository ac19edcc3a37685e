// Records binary searches.
#include <kiln/algorithms/bounds.hpp>

#include <fmt/core.h>

#include <kiln/core/error.hpp>

#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

// The number of elements at the front for which `holds` does.
IndexValue bisect(const AnyRange& in, FunctionRef<Value<bool>(Leaves)> holds) {
  const auto one = constant(std::int64_t{1});
  Var<std::int64_t> passed;
  Var<std::int64_t> left(index_value(in.size()));
  loop_while([&] { return left >= one; },
             [&] {
               const IndexValue half = left >> one;
               passed +=
                   kiln::select(holds(leaves_at(in, passed + half)), left - half, IndexValue());
               left = half;
             });
  return IndexValue(passed);
}

}  // namespace

IndexValue lower_position(const AnyRange& sorted, Leaves value, const AnyFunction& before) {
  return bisect(sorted, [&](Leaves element) { return passes(before, element, value); });
}

IndexValue upper_position(const AnyRange& sorted, Leaves value, const AnyFunction& after) {
  return bisect(sorted, [&](Leaves element) { return !passes(after, element, value); });
}

Value<bool> ties_at(const AnyRange& sorted, const IndexValue& position, Leaves value,
                    const AnyFunction& after) {
  const auto is_there = [&](const IndexValue& i) {
    return i < index_value(sorted.size()) && !passes(after, leaves_at(sorted, i), value);
  };
  return call(is_there, position);
}

void require_positions(const char* algorithm, std::size_t size, std::uint64_t largest) {
  if (size <= largest) return;
  throw UsageError(fmt::format(
      "{} may have to write the position {}, but the output's elements hold at most {}. Give it a "
      "wider type.",
      algorithm, size, largest));
}

}  // namespace kiln::detail
