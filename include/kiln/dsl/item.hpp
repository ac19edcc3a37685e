// The work-item of a whole kernel: where it is, and what it does together with its group.
#pragma once

#include <cstdint>
#include <functional>

#include <kiln/dsl/array.hpp>
#include <kiln/dsl/function.hpp>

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

  /// Calls `body` with the distances 1, 2, 4 and so on, below the size.
  void for_each_distance(FunctionRef<void(const Value<int>&)> body) const;

  Value<int> rank;
  Value<int> size;
};

/// An item's global id in dimension 0, which a skeleton supplies because it may widen it.
struct FirstId {
  FirstId(const Value<std::int64_t>& id) : value(id) {}

  const Value<std::int64_t>& value;
};

/// Leaves in `scratch` the total of each item's value and all those before it.
template <class T, class F>
void scan_group(const GroupPlace& place, const GroupScratch<T>& scratch, const Value<T>& value,
                const F& op) {
  Var<T> total(value);
  scratch[place.rank] = total;
  barrier();
  place.for_each_distance([&](const Value<int>& distance) {
    when(place.rank >= distance, [&] { total = call(op, scratch[place.rank - distance], total); });
    barrier();
    scratch[place.rank] = total;
    barrier();
  });
}

}  // namespace detail

/// What the lambda of `kiln::launch` receives. All the items of a group must reach the same
/// barriers and `group_` calls, which take the items in the order of `local_rank()`.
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
    const detail::GroupPlace place;
    const detail::GroupScratch<T> scratch;
    scratch[place.rank] = x;
    barrier();
    place.for_each_distance([&](const Value<int>& distance) {
      const auto left = (distance + distance) * place.rank;
      when(left + distance < place.size,
           [&] { scratch[left] = detail::call(op, scratch[left], scratch[left + distance]); });
      barrier();
    });
    return last_read<T>(scratch[constant(0)]);
  }

  /// The total of this item's value and those before it.
  template <detail::Operand X, class F = std::plus<>>
  [[nodiscard]] auto group_inclusive_scan(const X& x, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<X>, detail::ElementOf<X>>;
    const detail::GroupPlace place;
    const detail::GroupScratch<T> scratch;
    detail::scan_group(place, scratch, Value<T>(kiln::cast<T>(x)), op);
    return Value<T>(scratch[place.rank]);
  }

  /// The total of `init` and the values before this item's.
  template <detail::Operand X, detail::Operand Init, class F = std::plus<>>
  [[nodiscard]] auto group_exclusive_scan(const X& x, const Init& init, const F& op = {}) const {
    using T = detail::Accumulator<F, detail::ElementOf<Init>, detail::ElementOf<X>>;
    const detail::GroupPlace place;
    const detail::GroupScratch<T> scratch;
    detail::scan_group(place, scratch, Value<T>(kiln::cast<T>(x)), op);
    Var<T> total(kiln::cast<T>(init));
    when(place.rank > constant(0),
         [&] { total = detail::call(op, total, scratch[place.rank - constant(1)]); });
    return last_read<T>(total);
  }

  /// The value that the item of the given rank holds.
  template <detail::Operand X, detail::IntegerOperand I = int>
  [[nodiscard]] auto group_broadcast(const X& x, const I& rank = 0) const {
    using T = detail::ElementOf<X>;
    const detail::GroupScratch<T> scratch;
    scratch[detail::GroupPlace().rank] = x;
    barrier();
    return last_read<T>(scratch[rank]);
  }

 private:
  static Id ask(Query query, int d) { return detail::from_term<Id>(detail::query_item(query, d)); }

  // In a loop, the next pass must not overwrite the scratch before all have read it.
  template <class T, class X>
  static Value<T> last_read(const X& x) {
    const Value<T> value(x);
    detail::barrier();
    return value;
  }

  Id first_id_;
};

}  // namespace kiln
