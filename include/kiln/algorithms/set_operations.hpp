// Sorted ranges as multisets: includes, union, intersection and the two differences.
//
// As in the standard, the k-th of a run of equal elements in one input pairs with the k-th in the
// other. Each operation returns the size of its result. An output need only fit that; if it does
// not, the call throws before it writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/merge.hpp>
#include <kiln/core/function_ref.hpp>
#include <kiln/dsl/control.hpp>

namespace kiln {
namespace detail {

/// Which elements an operation keeps.
struct SetOperation {
  const char* name;
  bool paired_of_first;
  bool lone_of_first;
  bool lone_of_second;
};

using IndexTest = FunctionRef<Value<bool>(const IndexValue&)>;

/// Whether the element at `own` has a partner. `ties_own` and `ties_other` say whether an element
/// of either input ties with it. In the other input, of `count` elements, those that do lie from
/// `start` on, in steps of `step`.
Value<bool> has_partner(const IndexValue& own, IndexTest ties_own, const IndexValue& start,
                        int step, std::size_t count, IndexTest ties_other);

/// The merge has put all of `a`'s elements that tie with `m` before all of `b`'s, so its position
/// says where to look in the other input.
template <bool Second, class A, class B, class Ordering, class T>
Value<bool> is_paired(const A& a, const B& b, const Ordering& order, const Merged<T>& m) {
  const auto key_at = [](const auto& range, const IndexValue& i) {
    return Value<T>(kiln::cast<T>(load_element(range, i)));
  };
  const auto ties_in_a = [&](const IndexValue& i) { return !order(key_at(a, i), m.key); };
  const IndexValue passed = m.position - m.source;
  if constexpr (Second) {
    const auto ties_in_b = [&](const IndexValue& i) { return !order(key_at(b, i), m.key); };
    return has_partner(m.source, ties_in_b, passed - kiln::constant(1), -1, a.size(), ties_in_a);
  } else {
    const auto ties_in_b = [&](const IndexValue& i) { return !order(m.key, key_at(b, i)); };
    return has_partner(m.source, ties_in_a, passed, 1, b.size(), ties_in_b);
  }
}

/// An output that takes the origin of an element, and has `copy` fetch and store it.
template <class Copy>
struct FromOrigins {
  using value_type = std::int64_t;

  [[nodiscard]] std::size_t size() const { return room; }
  [[nodiscard]] IndexValue detail_load(const IndexValue& i) const { return i; }
  void detail_store(const IndexValue& i, const IndexValue& origin) const {
    copy(i, Value<bool>((origin & kiln::constant(1)) != kiln::constant(0)),
         IndexValue(origin >> kiln::constant(1)));
  }

  std::size_t room;
  const Copy& copy;
};

/// Calls `copy(index in the result, from_second, source)` for each element that `operation` keeps.
template <class A, class B, class Ordering, class Copy>
std::size_t combine_sets(const SetOperation& operation, const A& a, const B& b,
                         const Ordering& order, std::size_t room, const Copy& copy, CallSite site) {
  // In merged order: twice the source plus one if it is in `b`, or -1 if it is dropped.
  Buffer<std::int64_t> origins(executor_for_both(a, b), a.size() + b.size());
  const auto mark = [&](const Merged<MergedValue<A, B>>& m) {
    Var<bool> kept(kiln::constant(false));
    kiln::when(m.from_second, [&] {
      if (operation.lone_of_second) kept = !is_paired<true>(a, b, order, m);
    }).otherwise([&] {
      if (operation.paired_of_first == operation.lone_of_first) {
        kept = kiln::constant(true);
      } else {
        kept = is_paired<false>(a, b, order, m) == kiln::constant(operation.paired_of_first);
      }
    });
    const IndexValue origin = m.source + m.source + m.from_second;
    store_element(origins, m.position, kiln::select(kept, origin, kiln::constant(-1)));
  };
  for_each_merged(a, b, order, true, mark, site);
  const FromOrigins<Copy> out = {room, copy};
  const auto is_kept = [](const IndexValue& origin) { return origin >= kiln::constant(0); };
  return compact(operation.name, origins, out, is_kept, std::identity{}, site);
}

template <class A, class B, class Out, class Less, class Projection>
std::size_t set_operation(const SetOperation& operation, const A& a, const B& b, Out& out,
                          const Less& less, const Projection& projection, CallSite site) {
  const auto copy = [&](const IndexValue& i, const Value<bool>& second, const IndexValue& source) {
    store_element(out, i, load_either<RangeValue<Out>>(a, b, second, source));
  };
  return combine_sets(operation, a, b, order_of<MergedValue<A, B>>(less, projection), out.size(),
                      copy, site);
}

template <class A, class B, class ValuesA, class ValuesB, class KeysOut, class ValuesOut,
          class Less>
std::size_t set_operation_by_key(const SetOperation& operation, const A& a, const B& b,
                                 const ValuesA& values_a, const ValuesB& values_b,
                                 KeysOut& keys_out, ValuesOut& values_out, const Less& less,
                                 CallSite site) {
  require_same_size(operation.name, a.size(), values_a.size());
  const auto copy = [&](const IndexValue& i, const Value<bool>& second, const IndexValue& source) {
    const auto key = load_either<RangeValue<KeysOut>>(a, b, second, source);
    const auto value = load_either<RangeValue<ValuesOut>>(values_a, values_b, second, source);
    store_element(keys_out, i, key);
    store_element(values_out, i, value);
  };
  const std::size_t kept = combine_sets(operation, a, b, order_of<MergedValue<A, B>>(less),
                                        std::min(keys_out.size(), values_out.size()), copy, site);
  require_apart(operation.name, keys_out, kept, values_out, kept);
  return kept;
}

}  // namespace detail

/// Whether each element of `b` has a partner in `a`.
template <DeviceRange A, DeviceRange B, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] bool includes(const A& a, const B& b, const Less& less = {},
                            const Projection& projection = {}, detail::CallSite site = {}) {
  using T = detail::MergedValue<A, B>;
  const auto order = detail::order_of<T>(less, projection);
  Buffer<int> missing(detail::executor_for_both(a, b), {0}, site);
  const auto check = [&](const detail::Merged<T>& m) {
    if (m.from_second && !detail::is_paired<true>(a, b, order, m)) missing[0] = 1;
  };
  detail::for_each_merged(a, b, order, true, check, site);
  return missing.get(0, site) == 0;
}

#define KILN_DETAIL_SET_OPERATION(name, ...)                                                    \
  template <DeviceRange A, DeviceRange B, OutputRange Out, detail::Callback Less = std::less<>, \
            detail::Callback Projection = std::identity>                                        \
  std::size_t name(const A& a, const B& b, Out&& out, const Less& less = {},                    \
                   const Projection& projection = {}, detail::CallSite site = {}) {             \
    return detail::set_operation({#name, __VA_ARGS__}, a, b, out, less, projection, site);      \
  }

#define KILN_DETAIL_SET_OPERATION_BY_KEY(name, ...)                                               \
  template <DeviceRange KeysA, DeviceRange KeysB, DeviceRange ValuesA, DeviceRange ValuesB,       \
            OutputRange KeysOut, OutputRange ValuesOut, detail::Callback Less = std::less<>>      \
  std::size_t name(const KeysA& keys_a, const KeysB& keys_b, const ValuesA& values_a,             \
                   const ValuesB& values_b, KeysOut&& keys_out, ValuesOut&& values_out,           \
                   const Less& less = {}, detail::CallSite site = {}) {                           \
    detail::require_same_size(#name, keys_b.size(), values_b.size());                             \
    return detail::set_operation_by_key({#name, __VA_ARGS__}, keys_a, keys_b, values_a, values_b, \
                                        keys_out, values_out, less, site);                        \
  }

/// `set_union(a, b, out[, less[, projection]])`: all of `a`, and what has no partner of `b`.
KILN_DETAIL_SET_OPERATION(set_union, true, true, true)
/// The elements of `a` that have a partner.
KILN_DETAIL_SET_OPERATION(set_intersection, true, false, false)
/// The elements of `a` that have none.
KILN_DETAIL_SET_OPERATION(set_difference, false, true, false)
/// The elements of both that have none.
KILN_DETAIL_SET_OPERATION(set_symmetric_difference, false, true, true)

/// `set_union_by_key(keys_a, keys_b, values_a, values_b, keys_out, values_out[, less])`, and its
/// kin: each value goes with its key.
KILN_DETAIL_SET_OPERATION_BY_KEY(set_union_by_key, true, true, true)
KILN_DETAIL_SET_OPERATION_BY_KEY(set_difference_by_key, false, true, false)
KILN_DETAIL_SET_OPERATION_BY_KEY(set_symmetric_difference_by_key, false, true, true)

#undef KILN_DETAIL_SET_OPERATION
#undef KILN_DETAIL_SET_OPERATION_BY_KEY

/// `set_intersection` of the keys, with their values. All come from `a`, so `b` needs none.
template <DeviceRange KeysA, DeviceRange KeysB, DeviceRange ValuesA, OutputRange KeysOut,
          OutputRange ValuesOut, detail::Callback Less = std::less<>>
std::size_t set_intersection_by_key(const KeysA& keys_a, const KeysB& keys_b,
                                    const ValuesA& values_a, KeysOut&& keys_out,
                                    ValuesOut&& values_out, const Less& less = {},
                                    detail::CallSite site = {}) {
  return detail::set_operation_by_key({"set_intersection_by_key", true, false, false}, keys_a,
                                      keys_b, values_a, values_a, keys_out, values_out, less, site);
}

}  // namespace kiln
