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

/// The keys of a `SortedPair` as they are copied, loaded in the type of their output, and the
/// values that go with them, if any.
struct SetResults {
  PairedValues keys;
  const PairedValues* values = nullptr;
};

/// Returns the size of the result, and waits for that.
std::size_t run_set_operation(const SetOperation& operation, const SortedPair& pair,
                              const SetResults& results, CallSite site);

bool run_includes(const SortedPair& pair, CallSite site);

template <class A, class B, class Out, class Less, class Projection>
std::size_t set_operation(const SetOperation& operation, const A& a, const B& b, Out& out,
                          const Less& less, const Projection& projection, CallSite site,
                          const PairedValues* values = nullptr) {
  const auto order = order_of<MergedValue<A, B>>(less, projection);
  return run_set_operation(operation, sorted_pair(a, b, order), {paired_values(a, b, out), values},
                           site);
}

template <class A, class B, class ValuesA, class ValuesB, class KeysOut, class ValuesOut,
          class Less>
std::size_t set_operation_by_key(const SetOperation& operation, const A& a, const B& b,
                                 const ValuesA& values_a, const ValuesB& values_b,
                                 KeysOut& keys_out, ValuesOut& values_out, const Less& less,
                                 CallSite site) {
  const PairedValues values = paired_values(values_a, values_b, values_out);
  return set_operation(operation, a, b, keys_out, less, no_projection, site, &values);
}

}  // namespace detail

/// Whether each element of `b` has a partner in `a`.
template <DeviceRange A, DeviceRange B, detail::Callback Less = std::less<>,
          detail::Callback Projection = std::identity>
[[nodiscard]] bool includes(const A& a, const B& b, const Less& less = {},
                            const Projection& projection = {}, detail::CallSite site = {}) {
  const auto order = detail::order_of<detail::MergedValue<A, B>>(less, projection);
  return detail::run_includes(detail::sorted_pair(a, b, order), site);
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
