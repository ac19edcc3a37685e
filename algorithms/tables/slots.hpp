// The memory of a hash table, of one fixed size, and the probes that a trace makes in it.
//
// It is open addressing with linear probing. A slot has the words of `KeyCode`. In a map there
// follow its *bid*, by which the rows of a bulk call settle whose value a repeated key gets, and
// the words of the value, so that a lookup mostly reads one cache line.
#pragma once

#include <atomic>
#include <memory>

#include <kiln/ranges/containers/buffer.hpp>

#include "algorithms/tables/key_code.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

class Slots : public Sentry, public std::enable_shared_from_this<Slots> {
 public:
  using Word = Value<std::uint32_t>;

  static constexpr std::size_t most_keys = std::size_t{1} << 30;
  /// A bid of zero means that there is no value yet. Rows bid more than `settled`.
  static constexpr std::uint32_t settled = 1;

  /// What a user's lambda does with the table.
  enum Use : unsigned { reads_keys = 1, reads_values = 2, inserts = 4 };

  struct Claim {
    IndexValue slot;     ///< -1 if there was no room.
    Value<bool> is_new;  ///< True for one item for each key.
  };

  /// `value` may be null. Throws if `capacity` is above `most_keys`.
  Slots(const Executor& executor, const Type& key, const Type* value, std::size_t capacity,
        CallSite site);

  [[nodiscard]] const Executor& executor() const { return words_.executor(); }
  [[nodiscard]] const KeyCode& code() const { return code_; }
  [[nodiscard]] const Type* value_type() const { return value_; }
  [[nodiscard]] bool has_values() const { return value_ != nullptr; }
  [[nodiscard]] std::size_t count() const { return count_; }
  /// The keys that are sure to fit.
  [[nodiscard]] std::size_t capacity() const { return count_ / 2; }

  // These work in a trace, and `find` and `value_at` on the host too.

  /// The key's slot, or -1.
  IndexValue find(Leaves key);
  Claim claim(Leaves key);
  /// Whether this item was the one to remove the key. Its slot stays in the way of later keys.
  Value<bool> erase(Leaves key);
  /// The first slot that the key may lie in.
  [[nodiscard]] Word home_of(Leaves key) const;
  Value<bool> is_taken(const IndexValue& slot);
  LeafList key_at(const IndexValue& slot);
  LeafList value_at(const IndexValue& slot);
  void store_value(const IndexValue& slot, Leaves value);
  Word& bid(const IndexValue& slot) { return word(slot, code_.size()); }
  Word& value_word(const IndexValue& slot, std::size_t k) {
    return word(slot, code_.size() + 1 + k);
  }
  /// The word, which other items may be changing.
  Word peek(Word& shared) const;

  /// Counts the rows below `n` for which `visit(i)` holds, which probes the table for `key(i)`.
  std::size_t count_rows(std::size_t n, FunctionRef<LeafList(const IndexValue&)> key,
                         FunctionRef<Value<bool>(const IndexValue&)> visit, CallSite site);

  /// Whether a claim has found no room since the last such question. It waits.
  bool take_overflow();
  /// The number of keys. It waits if a lambda has inserted some.
  std::size_t size(CallSite site);
  void set_size(std::size_t size) { size_ = size; }

  /// Has the kernel that is being traced tell this table of its calls.
  void post_sentry(Use use);
  /// Notes that other memory has taken the place of this.
  void retire() { retired_ = true; }

  void before_call(unsigned uses, bool runs_once) override;
  void after_call(unsigned uses) override;

  std::size_t erased = 0;  ///< The slots that removed keys have left.

 private:
  static constexpr std::size_t unknown_size = SIZE_MAX;

  Word& word(const IndexValue& slot, std::size_t k);

  KeyCode code_;
  const Type* value_;
  std::size_t count_;
  std::size_t stride_;
  Buffer<std::uint32_t> words_;
  Buffer<std::uint32_t> overflow_;
  std::atomic<std::size_t> size_ = 0;
  bool retired_ = false;
};

}  // namespace kiln::detail
