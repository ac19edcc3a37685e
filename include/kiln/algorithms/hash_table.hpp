// HashMap and HashSet: hash tables in device memory, for bulk calls and for lambdas.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/rows.hpp>
#include <kiln/dsl/hash.hpp>
#include <kiln/ranges/containers/buffer.hpp>

namespace kiln {
namespace detail {

class Slots;

/// A map or a set, with its types erased.
class AnyTable {
 public:
  /// Which value a key gets if it comes again.
  enum class Repeat { keeps_first, takes_last };

  /// `value` is null for a set.
  AnyTable(const Executor& executor, const Type& key, const Type* value);
  AnyTable(AnyTable&& other) noexcept;
  AnyTable& operator=(AnyTable&& other) noexcept;

  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] std::size_t size(CallSite site) const;
  [[nodiscard]] std::size_t capacity() const;
  void reserve(std::size_t keys, CallSite site);
  void clear();
  [[nodiscard]] AnyTable clone(CallSite site) const;

  /// `values` is null for a set. Both return how many keys came or went.
  std::size_t insert(const AnyRange& keys, const AnyRange* values, Repeat repeat, CallSite site);
  std::size_t erase(const AnyRange& keys, CallSite site);
  [[nodiscard]] Span keys(CallSite site) const;
  [[nodiscard]] Span values(CallSite site) const;

  // One key, in a trace or on the host.

  [[nodiscard]] Term contains(Leaves key) const;
  /// Changes `value` if the key is there.
  void get(Leaves key, std::span<Term> value) const;
  Term insert(Leaves key, Leaves value);

 private:
  void replace(std::shared_ptr<Slots> slots);
  /// Throws if there are none in a trace, which cannot make them.
  [[nodiscard]] Slots& slots() const;

  Executor executor_;
  const Type* key_;
  const Type* value_;
  mutable std::shared_ptr<Slots> slots_;  ///< Null after a move, until they are needed.
};

/// What a table answers about keys of the types `X`. On the host, it converts to a plain `T`.
template <class T, class... X>
using Answer = std::conditional_t<(Strict<X> || ...), Value<T>, Hybrid<T>>;

/// What maps and sets share.
template <Element K>
class Keyed {
 public:
  using key_type = K;

  [[nodiscard]] const Executor& executor() const { return table_.executor(); }
  /// After a lambda has inserted, it counts the keys, and waits for that.
  [[nodiscard]] std::size_t size(CallSite site = {}) const { return table_.size(site); }
  [[nodiscard]] bool empty(CallSite site = {}) const { return size(site) == 0; }

  /// How many keys it is sure to hold without growing, which it cannot do inside a lambda.
  [[nodiscard]] std::size_t capacity() const { return table_.capacity(); }
  void reserve(Count keys, CallSite site = {}) { table_.reserve(keys.value, site); }
  /// Removes all keys, and keeps the capacity.
  void clear() { table_.clear(); }

  /// Removes those of the keys that it holds, and returns how many they were.
  template <ReducibleRange Keys>
  std::size_t erase(const Keys& keys, CallSite site = {}) {
    return table_.erase(AnyRange::input<K>(keys), site);
  }

  /// All the keys, in no order.
  [[nodiscard]] Buffer<K> keys(CallSite site = {}) const {
    return Buffer<K>::detail_of(table_.keys(site));
  }

  /// In a lambda or, slowly, on the host.
  template <ConvertsTo<K> X = K>
  [[nodiscard]] Answer<bool, X> contains(const X& key) const {
    return from_term<Answer<bool, X>>(table_.contains(terms<K>(key)));
  }

 protected:
  explicit Keyed(AnyTable table) : table_(std::move(table)) {}

  AnyTable table_;
};

}  // namespace detail

/// Distinct keys of any element type. Keys are equal if all their scalars are; so are all NaNs. A
/// lambda captures a table with `[&]`.
template <Element K>
class HashSet : public detail::Keyed<K> {
  using Site = detail::CallSite;

 public:
  explicit HashSet(const Executor& executor = default_executor())
      : HashSet(detail::AnyTable(executor, detail::type_of<K>(), nullptr)) {}
  /// With room for so many keys.
  explicit HashSet(detail::Count capacity, Site site = {})
      : HashSet(default_executor(), capacity, site) {}
  HashSet(const Executor& executor, detail::Count capacity, Site site = {}) : HashSet(executor) {
    this->reserve(capacity, site);
  }
  template <ReducibleRange Keys>
  explicit HashSet(const Keys& keys, Site site = {}) : HashSet(detail::executor_for(keys)) {
    insert(keys, site);
  }

  [[nodiscard]] HashSet clone(Site site = {}) const { return HashSet(this->table_.clone(site)); }

  /// Adds the keys, growing as needed, and returns how many were new.
  template <ReducibleRange Keys>
  std::size_t insert(const Keys& keys, Site site = {}) {
    return this->table_.insert(detail::AnyRange::input<K>(keys), nullptr,
                               detail::AnyTable::Repeat::keeps_first, site);
  }

  /// Adds one key, and says whether it was new: of the items that insert equal keys, exactly one is
  /// told so. If a lambda finds no room, the call that ran it throws.
  template <detail::ConvertsTo<K> X = K>
  detail::Answer<bool, X> insert(const X& key) {
    return detail::from_term<detail::Answer<bool, X>>(
        this->table_.insert(detail::terms<K>(key), {}));
  }

 private:
  explicit HashSet(detail::AnyTable table) : detail::Keyed<K>(std::move(table)) {}
};

/// A value for each of some distinct keys, which are as in a `HashSet`.
template <Element K, Element V>
class HashMap : public detail::Keyed<K> {
  using Site = detail::CallSite;
  using Repeat = detail::AnyTable::Repeat;

 public:
  using mapped_type = V;

  explicit HashMap(const Executor& executor = default_executor())
      : HashMap(detail::AnyTable(executor, detail::type_of<K>(), &detail::type_of<V>())) {}
  /// With room for so many keys.
  explicit HashMap(detail::Count capacity, Site site = {})
      : HashMap(default_executor(), capacity, site) {}
  HashMap(const Executor& executor, detail::Count capacity, Site site = {}) : HashMap(executor) {
    this->reserve(capacity, site);
  }
  template <ReducibleRange Keys, ReducibleRange Values>
  HashMap(const Keys& keys, const Values& values, Site site = {})
      : HashMap(executor_of(detail::AnyRange::input(keys), detail::AnyRange::input(values))) {
    insert(keys, values, site);
  }

  [[nodiscard]] HashMap clone(Site site = {}) const { return HashMap(this->table_.clone(site)); }

  /// Adds the keys with their values, growing as needed, and returns how many were new. A key keeps
  /// the value that it has, or else takes the first that comes with it.
  template <ReducibleRange Keys, ReducibleRange Values>
  std::size_t insert(const Keys& keys, const Values& values, Site site = {}) {
    return insert_all(keys, values, Repeat::keeps_first, site);
  }
  /// The same from pairs or tuples.
  template <detail::KeyedRange R>
  std::size_t insert(const R& rows, Site site = {}) {
    return insert(detail::mapped(rows, detail::key_of_row),
                  detail::mapped(rows, detail::value_of_row), site);
  }
  /// As `insert`, but each key takes the last value that comes with it.
  template <ReducibleRange Keys, ReducibleRange Values>
  std::size_t insert_or_assign(const Keys& keys, const Values& values, Site site = {}) {
    return insert_all(keys, values, Repeat::takes_last, site);
  }

  /// As `HashSet::insert` of one key. The value is that of the item which is told that it was new.
  template <detail::ConvertsTo<K> X = K, detail::ConvertsTo<V> Y = V>
  detail::Answer<bool, X, Y> insert(const X& key, const Y& value) {
    return detail::from_term<detail::Answer<bool, X, Y>>(
        this->table_.insert(detail::terms<K>(key), detail::terms<V>(value)));
  }

  /// The key's value, or `otherwise`: in a lambda or, slowly, on the host.
  template <detail::ConvertsTo<K> X = K, detail::ConvertsTo<V> Y = V>
  [[nodiscard]] detail::Answer<V, X, Y> get(const X& key, const Y& otherwise) const {
    detail::Terms<V> value = detail::terms<V>(otherwise);
    this->table_.get(detail::terms<K>(key), value);
    return detail::from_terms<detail::Answer<V, X, Y>>(value.data());
  }

  /// All the values, in the order of `keys()` for as long as the table does not change.
  [[nodiscard]] Buffer<V> values(Site site = {}) const {
    return Buffer<V>::detail_of(this->table_.values(site));
  }

 private:
  explicit HashMap(detail::AnyTable table) : detail::Keyed<K>(std::move(table)) {}

  template <class Keys, class Values>
  std::size_t insert_all(const Keys& keys, const Values& values, Repeat repeat, Site site) {
    const auto erased = detail::AnyRange::input<V>(values);
    return this->table_.insert(detail::AnyRange::input<K>(keys), &erased, repeat, site);
  }
};

template <ReducibleRange Keys>
HashSet(const Keys&) -> HashSet<detail::RangeValue<Keys>>;
template <ReducibleRange Keys, ReducibleRange Values>
HashMap(const Keys&, const Values&)
    -> HashMap<detail::RangeValue<Keys>, detail::RangeValue<Values>>;

}  // namespace kiln
