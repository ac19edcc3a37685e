// Loads and stores rows, and estimates the number of their keys.
#include "algorithms/tables/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <kiln/core/error.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/hash.hpp>
#include <kiln/ranges/containers/buffer.hpp>

#include "algorithms/compaction/kept.hpp"
#include "algorithms/tables/key_code.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail {
namespace {

constexpr std::uint64_t sketch_registers = 1024;

Value<bool> load_and_test(const AnyRange& range, const IndexValue& i, LeafList& leaves) {
  if (range.filtered()) return from_term<Value<bool>>(range.load_candidate(i, leaves));
  range.load(i, leaves);
  return Value<bool>(constant(true));
}

}  // namespace

Rows::Rows(const char* algorithm, const AnyRange& keys, const AnyRange* values,
           std::optional<std::size_t> places)
    : algorithm_(algorithm), keys_(keys), values_(values), places_(places) {
  if (values == nullptr || values->size() == keys.size()) return;
  throw UsageError(fmt::format(
      "{} needs one value for each key, but got {} keys and {} values.{}", algorithm, keys.size(),
      values->size(),
      keys.filtered() || values->filtered()
          ? " They are paired before any filter, so those are the sizes that must agree."
          : ""));
}

bool Rows::has_short_indices() const {
  return places_ && *places_ <= std::uint64_t{1} << KeyCode::word_bits;
}

const Type& Rows::key_type() const {
  return has_short_indices() ? type_of<std::uint32_t>() : keys_.type();
}

bool Rows::filtered() const {
  return places_ || keys_.filtered() || (values_ != nullptr && values_->filtered());
}

Executor Rows::executor() const {
  return values_ != nullptr ? executor_of(keys_, *values_) : executor_of(keys_);
}

Rows::Row Rows::load(const IndexValue& i) const {
  LeafList key(keys_.type());
  LeafList value = values_ != nullptr ? LeafList(values_->type()) : LeafList(Leaves());
  Value<bool> kept = load_and_test(keys_, i, key);
  if (values_ != nullptr) kept = both(kept, load_and_test(*values_, i, value));
  if (places_) {
    kept = both(kept, from_term<Value<std::uint64_t>>(key[0]) < std::uint64_t{*places_});
    convert_leaves(key, key_type());
  }
  return {kept, key, value};
}

Rows::Stored Rows::stored(const Executor& executor, bool fresh, CallSite site) const {
  if (!filtered()) {
    const auto side_by_side = [&](const AnyRange& range) {
      const bool stays = !fresh && range.span() != nullptr && range.span()->type == &range.type();
      return stays ? *range.span() : copy_of(range, executor, site);
    };
    return {side_by_side(keys_), values_ != nullptr ? side_by_side(*values_) : Span{}};
  }
  Stored all = {allocate_span(executor, key_type(), size()),
                values_ != nullptr ? allocate_span(executor, value_type(), size()) : Span{}};
  const std::size_t key_leaves = key_type().leaves.size();
  const auto load_both = [&](const IndexValue& i, std::span<Term> leaves) {
    const Row row = load(i);
    copy_terms(LeafList(row.key, row.value), leaves);
    return term(row.kept);
  };
  const auto store_both = [&](const IndexValue& i, Leaves leaves) {
    store_to(all.keys, term(i), leaves.first(key_leaves));
    if (values_ != nullptr) store_to(all.values, term(i), leaves.subspan(key_leaves));
  };
  const Type& pair = record_of("KeyValue", {{"key", &key_type()}, {"value", all.values.type}});
  all.keys.count = store_kept(size(), load_both, AnyRange::sink(pair, size(), store_both), site);
  if (values_ != nullptr) all.values.count = all.keys.count;
  return all;
}

std::size_t Rows::estimate_keys(const Executor& executor, CallSite site) const {
  Buffer<std::uint32_t> longest(executor, sketch_registers, 0, site);
  const auto note = [&](const IndexValue& i) {
    const Row row = load(i);
    const auto bits = from_term<Value<std::uint64_t>>(hash_of(row.key));
    const auto low = constant(sketch_registers - 1);
    const auto zeros = cast<std::uint32_t>(clz(bits | low) + constant(1));
    run_when(term(row.kept), [&] { atomic_max(longest[bits & low], zeros); });
  };
  for_each_index(size(), note, site);

  const auto registers = static_cast<double>(sketch_registers);
  double sum = 0, empty = 0;
  for (const std::uint32_t zeros : longest.to_vector(site)) {
    sum += std::ldexp(1.0, -static_cast<int>(zeros));
    empty += zeros == 0 ? 1 : 0;
  }
  double estimate = 0.7205 * registers * registers / sum;
  // Few keys are counted better by the registers that they leave empty.
  if (estimate < 2.5 * registers && empty != 0) estimate = registers * std::log(registers / empty);
  return static_cast<std::size_t>(std::min(std::ceil(estimate), static_cast<double>(size())));
}

}  // namespace kiln::detail
