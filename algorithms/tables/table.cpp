// The calls of hash tables, and their growth.
#include <kiln/algorithms/hash_table.hpp>

#include <algorithm>

#include <kiln/dsl/atomic.hpp>

#include "algorithms/compaction/kept.hpp"
#include "algorithms/tables/rows.hpp"
#include "algorithms/tables/slots.hpp"

namespace kiln::detail {
namespace {

// A call with more rows estimates their keys before it grows the table for them all.
constexpr std::size_t most_unestimated_rows = 1 << 16;
// Each row has a bid of its own, in 32 bits.
constexpr std::size_t most_bidding_rows = std::size_t{1} << 31;

// The key of each row, in a trace.
auto keys_in(const Span& keys) {
  return [&keys](const IndexValue& i) { return leaves_at(AnyRange(keys), i); };
}

void insert_one(Slots& slots, const Slots::Claim& claim, Leaves value) {
  if (!slots.has_values()) return;
  run_when(term(claim.is_new), [&] {
    slots.store_value(claim.slot, value);
    atomic_exchange(slots.bid(claim.slot), constant(Slots::settled));
  });
}

// The same keys and values in new memory.
std::shared_ptr<Slots> rehashed(Slots& old, std::size_t capacity, CallSite site) {
  const std::size_t size = old.size(site);
  auto fresh = std::make_shared<Slots>(old.executor(), old.code().key(), old.value_type(),
                                       std::max(capacity, size), site);
  const auto move = [&](const IndexValue& slot) {
    run_when(term(old.is_taken(slot)), [&] {
      const LeafList value = old.has_values() ? old.value_at(slot) : LeafList(Leaves());
      insert_one(*fresh, fresh->claim(old.key_at(slot)), value);
    });
  };
  if (size != 0) for_each_index(old.count(), move, site);
  fresh->set_size(size);
  return fresh;
}

// Gives each key a slot, and then each slot the value of its highest bidder. Returns how many keys
// were new.
std::size_t insert_part(Slots& slots, const Span& keys, const Span& values, AnyTable::Repeat repeat,
                        CallSite site) {
  const bool first_wins = repeat == AnyTable::Repeat::keeps_first;
  const auto bid_of = [&](const IndexValue& i) {
    const IndexValue rank = first_wins ? index_value(keys.count - 1) - i : i;
    return cast<std::uint32_t>(rank) + constant(Slots::settled + 1);
  };
  Buffer<std::int32_t> places(slots.executor(), slots.has_values() ? keys.count : 0);
  const auto claim = [&](const IndexValue& i) {
    const Slots::Claim taken = slots.claim(leaves_at(AnyRange(keys), i));
    if (!slots.has_values()) return taken.is_new;
    store_element(places, i, taken.slot);
    run_when(term(taken.slot >= constant(0)), [&] {
      const Slots::Word highest = slots.peek(slots.bid(taken.slot));
      const Value<bool> open = first_wins ? Value<bool>(highest != constant(Slots::settled))
                                          : Value<bool>(constant(true));
      run_when(term(both(open, highest < bid_of(i))),
               [&] { atomic_max(slots.bid(taken.slot), bid_of(i)); });
    });
    return taken.is_new;
  };
  const auto settle = [&](const IndexValue& i) {
    const IndexValue slot = cast<std::int64_t>(load_element(places, i));
    run_when(term(slot >= constant(0)), [&] {
      run_when(term(slots.peek(slots.bid(slot)) == bid_of(i)), [&] {
        slots.store_value(slot, leaves_at(AnyRange(values), i));
        atomic_exchange(slots.bid(slot), constant(Slots::settled));
      });
    });
  };
  const std::size_t added = slots.count_rows(keys.count, keys_in(keys), claim, site);
  if (slots.has_values()) for_each_index(keys.count, settle, site);
  return added;
}

std::size_t insert_rows(Slots& slots, const Rows::Stored& rows, AnyTable::Repeat repeat,
                        CallSite site) {
  const std::size_t before = slots.size(site);
  std::size_t added = 0;
  for (std::size_t first = 0; first < rows.keys.count;) {
    const std::size_t count = std::min(rows.keys.count - first, most_bidding_rows);
    const Span values = slots.has_values() ? subspan(rows.values, first, count) : Span{};
    added += insert_part(slots, subspan(rows.keys, first, count), values, repeat, site);
    first += count;
  }
  slots.set_size(before + added);
  return added;
}

Span list_taken(Slots& slots, const Type& type, FunctionRef<LeafList(const IndexValue&)> element,
                CallSite site) {
  Span list = allocate_span(slots.executor(), type, slots.size(site));
  const auto load = [&](const IndexValue& slot, std::span<Term> leaves) {
    copy_terms(element(slot), leaves);
    return term(slots.is_taken(slot));
  };
  if (list.count != 0) store_kept(slots.count(), load, AnyRange(list), site);
  return list;
}

}  // namespace

AnyTable::AnyTable(const Executor& executor, const Type& key, const Type* value)
    : executor_(executor),
      key_(&key),
      value_(value),
      slots_(std::make_shared<Slots>(executor, key, value, 0, CallSite::unknown())) {}

AnyTable::AnyTable(AnyTable&& other) noexcept
    : executor_(std::as_const(other.executor_)),  // NOLINT(performance-move-constructor-init)
      key_(other.key_),
      value_(other.value_),
      slots_(std::move(other.slots_)) {}

AnyTable& AnyTable::operator=(AnyTable&& other) noexcept {
  executor_ = other.executor_;
  replace(std::exchange(other.slots_, nullptr));
  return *this;
}

void AnyTable::replace(std::shared_ptr<Slots> slots) {
  if (slots_) slots_->retire();
  slots_ = std::move(slots);
}

Slots& AnyTable::slots() const {
  if (slots_) return *slots_;
  if (tracing()) refuse("This hash table was moved from. Call clear() before a lambda uses it.");
  slots_ = std::make_shared<Slots>(executor_, *key_, value_, 0, CallSite::unknown());
  return *slots_;
}

std::size_t AnyTable::size(CallSite site) const {
  if (tracing()) refuse("A lambda cannot ask for a hash table's size. Read it before the call.");
  return slots().size(site);
}

std::size_t AnyTable::capacity() const { return slots().capacity() - slots().erased; }

void AnyTable::reserve(std::size_t keys, CallSite site) {
  if (keys > capacity()) replace(rehashed(slots(), std::max(keys, slots().capacity()), site));
}

void AnyTable::clear() {
  replace(
      std::make_shared<Slots>(executor_, *key_, value_, slots().capacity(), CallSite::unknown()));
}

AnyTable AnyTable::clone(CallSite site) const {
  AnyTable copy(executor_, *key_, value_);
  copy.replace(rehashed(slots(), slots().capacity(), site));
  return copy;
}

std::size_t AnyTable::insert(const AnyRange& keys, const AnyRange* values, Repeat repeat,
                             CallSite site) {
  // Users' code has then run before the table changes, and may read it.
  const Rows::Stored rows = Rows("insert", keys, values).stored(executor_, false, site);
  const std::size_t n = rows.keys.count, held = size(site);
  if (n == 0) return 0;
  if (held + n <= capacity()) return insert_rows(slots(), rows, repeat, site);

  const AnyRange stored_keys(rows.keys);
  std::size_t coming = n;
  if (n > most_unestimated_rows) {
    coming = Rows("insert", stored_keys, nullptr).estimate_keys(executor_, site) / 8 * 9 + 64;
  }
  // The table is replaced only once all has fitted, which it nearly always does at the first try.
  for (;; coming = n) {
    const std::size_t needed = held + std::min(coming, n);
    const std::size_t roomy = std::max(std::min(2 * held, Slots::most_keys), slots().capacity());
    auto grown = rehashed(slots(), std::max(needed, roomy), site);
    const std::size_t added = insert_rows(*grown, rows, repeat, site);
    if (coming < n && (grown->take_overflow() || held + added > grown->capacity())) continue;
    replace(std::move(grown));
    return added;
  }
}

std::size_t AnyTable::erase(const AnyRange& keys, CallSite site) {
  const Span stored = Rows("erase", keys, nullptr).stored(executor_, false, site).keys;
  Slots& table = slots();
  const std::size_t held = size(site);
  const auto remove = [&](const IndexValue& i) {
    return table.erase(leaves_at(AnyRange(stored), i));
  };
  const std::size_t removed = table.count_rows(stored.count, keys_in(stored), remove, site);
  table.set_size(held - removed);
  table.erased += removed;
  if (table.erased > table.capacity() / 4) replace(rehashed(table, table.capacity(), site));
  return removed;
}

Span AnyTable::keys(CallSite site) const {
  return list_taken(
      slots(), *key_, [&](const IndexValue& slot) { return slots().key_at(slot); }, site);
}

Span AnyTable::values(CallSite site) const {
  return list_taken(
      slots(), *value_, [&](const IndexValue& slot) { return slots().value_at(slot); }, site);
}

Term AnyTable::contains(Leaves key) const {
  slots().post_sentry(Slots::reads_keys);
  return term(slots().find(key) >= constant(0));
}

void AnyTable::get(Leaves key, std::span<Term> value) const {
  slots().post_sentry(Slots::reads_values);
  const IndexValue slot = slots().find(key);
  const LeafList held = slots().value_at(kiln::max(slot, constant(0)));
  const Term found = term(slot >= constant(0));
  for (std::size_t k = 0; k < value.size(); ++k) {
    value[k] = operate(Op::select, value[k].kind, {found, held[k], value[k]});
  }
}

Term AnyTable::insert(Leaves key, Leaves value) {
  if (tracing()) {
    slots().post_sentry(Slots::inserts);
    const Slots::Claim claim = slots().claim(key);
    insert_one(slots(), claim, value);
    return term(claim.is_new);
  }
  const auto uploaded = [&](const Type* type, Leaves leaves) {
    if (type == nullptr) return Span{};
    std::vector<std::byte> bytes(type->size);
    write_leaves(leaves, *type, bytes.data());
    Span one = allocate_span(executor_, *type, 1);
    write_span(one, bytes.data());
    return one;
  };
  const Span one_key = uploaded(key_, key), one_value = uploaded(value_, value);
  const AnyRange values(one_value);
  const std::size_t added = insert(AnyRange(one_key), value_ != nullptr ? &values : nullptr,
                                   Repeat::keeps_first, CallSite::unknown());
  return {.bits = added, .kind = Kind::boolean};
}

}  // namespace kiln::detail
