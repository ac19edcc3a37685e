// The work-item of a whole kernel: where it is, and what it does together with its group.
#pragma once

#include <cstdint>
#include <functional>

#include <kiln/dsl/any_function.hpp>
#include <kiln/dsl/array.hpp>

namespace kiln {
namespace detail {

/// One element of local memory for each item of the group.
template <class T>
struct GroupScratch : Indexed<T> {
  GroupScratch() : Indexed<T>({Resource::Space::local, type_of<T>(), Resource::per_item}) {}
};

/// An item's rank in its group, with dimension 0 running fastest, and the group's size.
struct GroupPlace {
  GroupPlace();

  Value<int> rank;
  Value<int> size;
};

/// An item's global id in dimension 0, which a skeleton supplies because it may widen it.
struct FirstId {
  FirstId(const Value<std::int64_t>& id) : value(id) {}

  const Value<std::int64_t>& value;
};

/// What a group's fold gives to each item.
enum class GroupFold {
  total,
  before,  ///< The total of the items before it, or any value if there are none.
};

/// Replaces an item's `value`. Only a `stateless` operator can go to the primitives.
void fold_group(GroupFold wanted, std::span<Term> value, const AnyFunction& op, bool stateless);

template <class T, class X, class F>
Value<T> group_fold(GroupFold wanted, const X& x, const F& op) {
  Terms<T> value = terms<T>(x);
  fold_group(wanted, value, AnyFunction::of<T(T, T)>(op), std::is_empty_v<F>);
  return from_terms<Value<T>>(value.data());
}

inline constexpr int sub_group_items = 32;

/// An item's rank in its sub-group, and the sub-group's size.
struct SubGroupPlace {
  SubGroupPlace();

  Value<int> lane;
  Value<int> size;
};

/// Replaces an item's `value` by that of the item at `lane`, or of the last one if there is none.
void shuffle_sub_group(std::span<Term> value, const Term& lane);
Term ballot_sub_group(const Term& condition);
/// Replaces it by the total up to and including it.
void scan_sub_group(std::span<Term> value, const AnyFunction& op);

}  // namespace detail

/// What the lambda of `kiln::launch` receives. All the items of a group must reach the same
/// barriers, `group_` calls and `sub_group_` calls, which take the items in the order of
/// `local_rank()`.
class Item {
  using Id = Value<std::int64_t>;
  using Query = detail::ItemQuery;

 public:
  explicit Item(detail::FirstId first_id) : first_id_(first_id.value) {}

  /// The item's position in the grid, in dimension `d`.
  [[nodiscard]] Id global_id(int d = 0) const {
    return d == 0 ? first_id_ : ask(Query::global_id, d);
  }
  /// Its position in its group.
  [[nodiscard]] Id local_id(int d = 0) const { return ask(Query::local_id, d); }
  /// Its group's position among the groups.
  [[nodiscard]] Id group_id(int d = 0) const { return ask(Query::group_id, d); }
  /// The number of items in the grid.
  [[nodiscard]] Id global_size(int d = 0) const { return ask(Query::global_size, d); }
  /// The number of items in a group.
  [[nodiscard]] Id local_size(int d = 0) const { return ask(Query::local_size, d); }
  /// The number of groups.
  [[nodiscard]] Id group_count(int d = 0) const { return ask(Query::group_count, d); }
  /// The item's number in its group, with dimension 0 running fastest.
  [[nodiscard]] Id local_rank() const { return detail::GroupPlace().rank; }

  /// Waits for the whole group. Its earlier stores, local and global, are then visible within it.
  void barrier() const { detail::barrier(); }

  /// The total of the group's values under the associative `op`, for every item.
  template <detail::Operand X, class F = std::plus<>>
  [[nodiscard]] auto group_reduce(const X& x, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<X>, detail::ElementOf<X>>;
    return detail::group_fold<T>(detail::GroupFold::total, x, op);
  }

  /// The total of this item's value and those before it.
  template <detail::Operand X, class F = std::plus<>>
  [[nodiscard]] auto group_inclusive_scan(const X& x, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<X>, detail::ElementOf<X>>;
    Var<T> total(kiln::cast<T>(x));
    const Value<T> before = detail::group_fold<T>(detail::GroupFold::before, total, op);
    when(detail::GroupPlace().rank > constant(0), [&] { total = detail::call(op, before, total); });
    return Value<T>(total);
  }

  /// The total of `init` and the values before this item's.
  template <detail::Operand X, detail::Operand Init, class F = std::plus<>>
  [[nodiscard]] auto group_exclusive_scan(const X& x, const Init& init, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<Init>, detail::ElementOf<X>>;
    const Value<T> before = detail::group_fold<T>(detail::GroupFold::before, x, op);
    Var<T> total(kiln::cast<T>(init));
    when(detail::GroupPlace().rank > constant(0), [&] { total = detail::call(op, total, before); });
    return Value<T>(total);
  }

  /// The value that the item of the given rank holds.
  template <detail::Operand X, detail::IntegerOperand I = int>
  [[nodiscard]] auto group_broadcast(const X& x, const I& rank = 0) const {
    using T = detail::ElementOf<X>;
    const detail::GroupScratch<T> scratch;
    scratch[detail::GroupPlace().rank] = x;
    barrier();
    Value<T> value(scratch[rank]);
    barrier();  // In a loop, the next pass must not overwrite the scratch before all have read it.
    return value;
  }

  /// The items of this sub-group: 32 of consecutive ranks on every device, or fewer in a group's
  /// last.
  [[nodiscard]] Id sub_group_size() const { return detail::SubGroupPlace().size; }
  /// The item's position in its sub-group.
  [[nodiscard]] Id sub_group_local_id() const { return detail::SubGroupPlace().lane; }
  /// Its sub-group's position in the group.
  [[nodiscard]] Id sub_group_id() const {
    return detail::GroupPlace().rank / constant(detail::sub_group_items);
  }
  /// The number of sub-groups in a group.
  [[nodiscard]] Id sub_group_count() const {
    return (detail::GroupPlace().size + constant(detail::sub_group_items - 1)) /
           constant(detail::sub_group_items);
  }

  /// The value that the item at `lane` of this sub-group holds, or its last item if there is none.
  template <detail::Operand X, detail::IntegerOperand I>
  [[nodiscard]] auto sub_group_shuffle(const X& x, const I& lane) const {
    auto value = detail::terms<detail::ElementOf<X>>(x);
    detail::shuffle_sub_group(value, detail::term(lane));
    return detail::from_terms<Value<detail::ElementOf<X>>>(value.data());
  }

  /// A bit for each item of this sub-group, set where its `condition` holds.
  template <detail::ScalarOperand C>
  [[nodiscard]] Value<std::uint32_t> sub_group_ballot(const C& condition) const {
    return detail::from_term<Value<std::uint32_t>>(
        detail::ballot_sub_group(detail::term(condition)));
  }
  /// Whether it holds for any of them.
  template <detail::ScalarOperand C>
  [[nodiscard]] Value<bool> sub_group_any(const C& condition) const {
    return sub_group_ballot(condition) != constant(0U);
  }
  /// Whether it holds for all.
  template <detail::ScalarOperand C>
  [[nodiscard]] Value<bool> sub_group_all(const C& condition) const {
    return !sub_group_any(!condition);
  }

  /// The total of this item's value and those before it in its sub-group.
  template <detail::Operand X, class F = std::plus<>>
  [[nodiscard]] auto sub_group_inclusive_scan(const X& x, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<X>, detail::ElementOf<X>>;
    auto value = detail::terms<T>(x);
    detail::scan_sub_group(value, detail::AnyFunction::of<T(T, T)>(op));
    return detail::from_terms<Value<T>>(value.data());
  }

  /// The total of the sub-group's values under the associative `op`, for each of its items.
  template <detail::Operand X, class F = std::plus<>>
  [[nodiscard]] auto sub_group_reduce(const X& x, const F& op = {}) const {
    return sub_group_shuffle(sub_group_inclusive_scan(x, op),
                             constant(detail::sub_group_items - 1));
  }

 private:
  static Id ask(Query query, int d) { return detail::from_term<Id>(detail::query_item(query, d)); }

  Id first_id_;
};

}  // namespace kiln
