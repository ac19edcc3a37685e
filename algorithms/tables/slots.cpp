// Records the probes of a hash table, and checks the kernels that use it.
#include "algorithms/tables/slots.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <kiln/algorithms/order.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/core/error.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/hash.hpp>

#include "dsl/literals.hpp"
#include "engine/chunks.hpp"
#include "engine/made_types.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t least_table_capacity = 8;
// No key lies further from its first slot. In a half-full table, one in 10^80 would.
constexpr int most_table_probes = 1024;
// After so many, an item looks whether the table has overflowed, so that a full one fails soon.
constexpr int suspicious_probes = 64;
// Not zero, and without the bit that each word of a key has.
constexpr std::uint32_t erased_word = 2;

std::size_t slots_for(std::size_t capacity) {
  if (capacity <= Slots::most_keys) return 2 * std::max(capacity, least_table_capacity);
  throw UsageError(fmt::format("A hash table holds at most {} keys, and this one would need {}.",
                               Slots::most_keys, capacity));
}

// It allocates whole slots, so that too many are refused rather than wrap round.
Span words_for(const Executor& executor, std::size_t slots, std::size_t stride) {
  const Type& word = type_of<std::uint32_t>();
  return {allocate_span(executor, array_of(word, stride), slots).storage, 0, slots * stride, &word};
}

// Calls `visit(leaf, word, shift)` with the place of each scalar of a value, and returns its words.
// A scalar of 8 bytes takes two.
std::size_t lay_out_value(const Type& value,
                          FunctionRef<void(std::size_t, std::size_t, std::size_t)> visit) {
  std::size_t bytes = 0;
  for (std::size_t leaf = 0; leaf < value.leaves.size(); ++leaf) {
    const std::size_t size = size_of(value.leaves[leaf].kind),
                      align = std::min<std::size_t>(size, 4);
    bytes = round_up(bytes, align);
    visit(leaf, bytes / 4, bytes % 4 * 8);
    bytes += size;
  }
  return divide_up(bytes, 4);
}

std::size_t words_of_value(const Type& value) {
  return lay_out_value(value, [](std::size_t, std::size_t, std::size_t) {});
}

void break_if(const Value<bool>& condition) {
  run_when(term(condition), [] { run_break(); });
}

// A key's way through the slots.
class TableProbe {
 public:
  TableProbe(const Slots::Word& home, std::size_t slots)
      : slots_(static_cast<std::uint32_t>(slots)), at_(home), steps_(constant(0)) {}

  [[nodiscard]] IndexValue slot() const {
    return cast<std::int64_t>(from_term<Slots::Word>(term(at_)));
  }
  [[nodiscard]] Value<bool> has_made(int steps) const {
    return Value<bool>(steps_ == constant(steps));
  }
  void advance() {
    const Slots::Word next = from_term<Slots::Word>(term(at_)) + constant(1U);
    at_ = kiln::select(next == slots_, constant(0U), next);
    steps_ += constant(1);
  }

 private:
  Slots::Word slots_;
  Var<std::uint32_t> at_;
  Var<int> steps_;
};

}  // namespace

Slots::Slots(const Executor& executor, const Type& key, const Type* value, std::size_t capacity,
             CallSite site)
    : code_(key),
      value_(value),
      count_(slots_for(capacity)),
      stride_(code_.size() + (value != nullptr ? 1 + words_of_value(*value) : 0)),
      words_(Buffer<std::uint32_t>::detail_of(words_for(executor, count_, stride_))),
      overflow_(executor, {0U}, site) {
  kiln::fill(words_, 0U, site);
}

Slots::Word& Slots::word(const IndexValue& slot, std::size_t k) {
  const auto number = [](std::size_t n) { return constant(static_cast<std::int64_t>(n)); };
  return words_[slot * number(stride_) + number(k)];
}

// A race detector would report a plain load.
Slots::Word Slots::peek(Word& shared) const {
  if (!tracing() || !traits_of(executor()).simulated) return from_term<Word>(term(shared));
  return atomic_or(shared, constant(0U));
}

Slots::Word Slots::home_of(Leaves key) const {
  const auto bits = from_term<Value<std::uint64_t>>(hash_of(key));
  return cast<std::uint32_t>((bits >> constant(32)) * static_cast<std::uint32_t>(count_) >>
                             constant(32));
}

// Most steps need only the first word, which lets a CPU look many keys up at once.
IndexValue Slots::find(Leaves key) {
  const LeafList wanted = code_.encode(key);
  const auto own = from_term<Word>(wanted[0]);
  TableProbe probe(home_of(key), count_);
  Var<std::int64_t> found(constant(-1));
  run_loop([&] {
    Var<std::uint32_t> first;
    run_loop([&] {
      first = peek(word(probe.slot(), 0));
      break_if(
          either(either(first == own, first == constant(0U)), probe.has_made(most_table_probes)));
      probe.advance();
    });
    break_if(first != own);
    LeafList seen = wanted;
    for (std::size_t k = 1; k < code_.size(); ++k) seen[k] = term(peek(word(probe.slot(), k)));
    const auto matches = from_term<Value<bool>>(same_scalars(seen, wanted));
    found = kiln::select(matches, probe.slot(), constant(-1));
    break_if(either(matches, probe.has_made(most_table_probes)));
    probe.advance();
  });
  return from_term<IndexValue>(term(found));
}

Slots::Claim Slots::claim(Leaves key) {
  const LeafList wanted = code_.encode(key);
  TableProbe probe(home_of(key), count_);
  Var<std::int64_t> found(constant(-1));
  Var<bool> is_new(constant(false));
  run_loop([&] {
    const IndexValue slot = probe.slot();
    Var<bool> matches(constant(true));
    for (std::size_t k = 0; k < code_.size(); ++k) {
      run_when(term(matches), [&] {
        const auto own = from_term<Word>(wanted[k]);
        Var<std::uint32_t> seen = peek(word(slot, k));
        run_when(term(seen == constant(0U)), [&] {
          seen = atomic_compare_exchange(word(slot, k), constant(0U), own);
          if (k + 1 == code_.size()) is_new = seen == constant(0U);
        });
        matches = either(seen == constant(0U), seen == own);
      });
    }
    run_when(term(matches), [&] {
      found = slot;
      run_break();
    });
    run_when(term(probe.has_made(suspicious_probes)),
             [&] { break_if(Value<bool>(atomic_or(overflow_[0], constant(0U)) != constant(0U))); });
    break_if(probe.has_made(most_table_probes));
    probe.advance();
  });
  run_when(term(found < constant(0)), [&] { atomic_or(overflow_[0], constant(1U)); });
  return {from_term<IndexValue>(term(found)), from_term<Value<bool>>(term(is_new))};
}

Value<bool> Slots::erase(Leaves key) {
  const IndexValue slot = find(key);
  Var<bool> removed(constant(false));
  run_when(term(slot >= constant(0)), [&] {
    removed = atomic_exchange(word(slot, 0), constant(erased_word)) != constant(erased_word);
  });
  return from_term<Value<bool>>(term(removed));
}

Value<bool> Slots::is_taken(const IndexValue& slot) {
  return (word(slot, 0) & constant(1U)) != constant(0U);
}

LeafList Slots::key_at(const IndexValue& slot) {
  LeafList words(code_.type());
  for (std::size_t k = 0; k < code_.size(); ++k) words[k] = term(word(slot, k));
  return code_.decode(words);
}

LeafList Slots::value_at(const IndexValue& slot) {
  LeafList value(*value_);
  lay_out_value(*value_, [&](std::size_t leaf, std::size_t k, std::size_t shift) {
    const Kind kind = value_->leaves[leaf].kind;
    Term bits = with_literal(Op::shift_right, term(value_word(slot, k)), shift);
    if (size_of(kind) == 8) {
      const Term high = convert(term(value_word(slot, k + 1)), Kind::u64);
      bits = operate(Op::bit_or, Kind::u64, {with_literal(Op::shift_left, high, 32), bits});
    }
    value[leaf] = from_raw_bits(with_literal(Op::bit_and, bits, all_bits_of(kind)), kind);
  });
  return value;
}

void Slots::store_value(const IndexValue& slot, Leaves value) {
  std::vector<Term> words(words_of_value(*value_), literal_of(Kind::u32, 0));
  lay_out_value(*value_, [&](std::size_t leaf, std::size_t k, std::size_t shift) {
    const Term bits = raw_bits(value[leaf]);
    const Term low = with_literal(Op::shift_left, convert(bits, Kind::u32), shift);
    words[k] = operate(Op::bit_or, Kind::u32, {words[k], low});
    if (bits.kind == Kind::u64)
      words[k + 1] = convert(with_literal(Op::shift_right, bits, 32), Kind::u32);
  });
  for (std::size_t k = 0; k < words.size(); ++k) value_word(slot, k) = from_term<Word>(words[k]);
}

// Probes make a CPU wait for their cache lines one after another. So an element is a batch of rows,
// whose lines plain loads first bring in together.
std::size_t Slots::count_rows(std::size_t n, FunctionRef<LeafList(const IndexValue&)> key,
                              FunctionRef<Value<bool>(const IndexValue&)> visit, CallSite site) {
  const DeviceTraits& device = traits_of(executor());
  const std::size_t batch = device.simulated ? 0 : tuning_for(device).groups.batch;
  if (batch == 0) return kiln::count_if(executor(), tabulated(n, visit), std::identity{}, site);
  const auto visit_batch = [&](const IndexValue& b) {
    const IndexValue first = b * constant(static_cast<std::int64_t>(batch));
    const IndexValue last =
        kiln::min(first + constant(static_cast<std::int64_t>(batch)), index_value(n));
    const auto for_each_row = [&](FunctionRef<void(const IndexValue&)> body) {
      run_for(term(first), term(last), Kind::i64,
              [&](const Term& i) { body(from_term<IndexValue>(i)); });
    };
    Var<std::uint32_t> seen, count;
    for_each_row([&](const IndexValue& i) {
      const IndexValue slot = cast<std::int64_t>(home_of(key(i)));
      seen ^= word(slot, 0) ^ word(slot, stride_ - 1);
    });
    for_each_row([&](const IndexValue& i) { count += visit(i); });
    // The second sum is of no use, but that it keeps the loads from being dropped.
    return kiln::make<Vec<std::uint64_t, 2>>(count, seen);
  };
  return kiln::sum(executor(), tabulated(divide_up(n, batch), visit_batch), site).x;
}

bool Slots::take_overflow() {
  if (overflow_.get(0, CallSite::unknown()) == 0) return false;
  overflow_.set(0, 0, CallSite::unknown());
  return true;
}

std::size_t Slots::size(CallSite site) {
  if (size_ == unknown_size) {
    const auto taken = [&](const IndexValue& slot) { return is_taken(slot); };
    size_ = kiln::count_if(tabulated(count_, taken), std::identity{}, site);
  }
  return size_;
}

void Slots::post_sentry(Use use) {
  if (active_recording == nullptr) return;
  std::vector<PostedSentry>& sentries = active_recording->sentries;
  const auto is_own = [&](const PostedSentry& other) { return other.sentry.get() == this; };
  const auto known = std::ranges::find_if(sentries, is_own);
  if (known == sentries.end()) return sentries.push_back({shared_from_this(), use});
  known->uses |= use;
}

void Slots::before_call(unsigned uses, bool runs_once) {
  if (retired_) {
    throw UsageError(
        "This compiled kernel captured a hash table that has since grown or been cleared. Call "
        "reserve before the kernel's first call, or use kiln::launch.");
  }
  if ((uses & inserts) == 0) return;
  if ((uses & reads_values) != 0) {
    throw UsageError(
        "One kernel cannot both insert into a HashMap and get from it, since it could meet a key "
        "whose value is not yet stored. Insert in one call, and get in the next.");
  }
  if (!runs_once) {
    throw UsageError(
        "This algorithm may run its lambda more than once for an element, so that cannot insert "
        "into a hash table. Insert in for_each, transform, a reduction or launch, and pass on the "
        "results in a buffer.");
  }
  size_ = unknown_size;
}

void Slots::after_call(unsigned uses) {
  if ((uses & inserts) == 0 || !take_overflow()) return;
  throw UsageError(fmt::format(
      "A lambda inserted more keys than its hash table has room for: the capacity is {}, and a "
      "table cannot grow inside a kernel. It keeps its earlier keys, and those that fitted. Call "
      "reserve(n) first.",
      capacity()));
}

}  // namespace kiln::detail
