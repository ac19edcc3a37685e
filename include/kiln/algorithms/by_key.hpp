// Algorithms over runs of equal neighbouring keys. `same(previous, key)` says whether a run goes
// on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/scan.hpp>

namespace kiln {
namespace detail {

/// A fold of each run of keys, with its types erased. It is a reduction if it has `keys_out`, and
/// otherwise a scan, which is exclusive if the fold has an initial value.
struct ByKey {
  const char* algorithm;
  AnyRange keys;
  AnyFunction same;
  Fold fold;
  const AnyRange* keys_out = nullptr;
};

/// A reduction returns the number of runs, and waits for that.
std::size_t run_by_key(const ByKey& job);

/// Whether `test` is no fold of flags: it holds for two zeros, as equality does, or it is not
/// associative.
bool is_key_test(FunctionRef<bool(bool, bool)> test);

[[noreturn]] void refuse_swapped_operators(const char* algorithm);

template <class F>
inline constexpr bool is_plus = false;
template <class T>
inline constexpr bool is_plus<std::plus<T>> = true;

/// Throws if `op`, which returns a bool, is the test of the keys, as in Thrust's order. Equality
/// does fold flags, so where the values or the results are bools, `same` must be out of place too.
template <class Key, class T, class Out, class F, class Same>
void require_operator_first(const char* algorithm, const F& op) {
  constexpr bool of_flags = std::same_as<T, bool> || std::same_as<Out, bool>;
  constexpr bool same_folds =
      always_commutes<Same> || !std::same_as<CallResult<Same, Key, Key>, bool>;
  const auto on_host = [&](bool a, bool b) {
    return host_value(holds_for(op, Value<bool>(a), Value<bool>(b)));
  };
  if (is_plus<Same> || ((!of_flags || same_folds) && is_key_test(on_host))) {
    refuse_swapped_operators(algorithm);
  }
}

/// It refers to all its arguments.
template <class Acc, class Keys, class In, class Out, class F, class Same>
ByKey by_key_of(const char* algorithm, const Keys& keys, const In& in, Out& out, const F& op,
                const Same& same, const Acc* initial, CallSite site) {
  using Key = RangeValue<Keys>;
  if constexpr (std::same_as<Acc, bool>) {
    static_assert(ScalarElement<RangeValue<In>>,
                  "The operator returns a bool. It comes before the test of the keys, unlike in "
                  "Thrust: (..., op, same).");
    require_operator_first<Key, RangeValue<In>, RangeValue<Out>, F, Same>(algorithm, op);
  }
  return {algorithm, AnyRange::input(keys), AnyFunction::of<bool(Key, Key)>(same),
          fold_of<Acc>(in, out, op, initial, site)};
}

template <class Keys, class In, class KeysOut, class Out, class F, class Same>
std::size_t reduce_runs(const char* algorithm, const Keys& keys, const In& in, KeysOut& keys_out,
                        Out& out, const F& op, const Same& same, CallSite site) {
  using Acc = AccumulatorFor<F, RangeValue<In>, RangeValue<In>, RangeValue<Out>>;
  const auto first_keys = AnyRange::output<RangeValue<Keys>>(keys_out);
  ByKey job = by_key_of<Acc>(algorithm, keys, in, out, op, same, nullptr, site);
  job.keys_out = &first_keys;
  return run_by_key(job);
}

/// Keys beside their values, for the length of one call.
template <class Keys, class Values>
struct Paired {
  using value_type = std::pair<RangeValue<Keys>, RangeValue<Values>>;

  [[nodiscard]] std::size_t size() const {
    return std::min<std::size_t>(keys.size(), values.size());
  }
  [[nodiscard]] auto detail_load(const IndexValue& i) const {
    const auto key = load_element(keys, i);
    return kiln::make_pair(key, load_element(values, i));
  }
  void detail_store(const IndexValue& i, const Value<value_type>& pair) const {
    store_element(keys, i, kiln::get<0>(pair));
    store_element(values, i, kiln::get<1>(pair));
  }
  void detail_places(const IndexValue& i, PlaceVisitor visit) const {
    visit_places(keys, i, visit);
    visit_places(values, i, visit);
  }

  Keys& keys;
  Values& values;
};

template <class Keys, class In, class KeysOut, class Out, class Same>
std::size_t first_of_runs(const char* algorithm, const Keys& keys, const In& in, KeysOut& keys_out,
                          Out& out, const Same& same, KeptBy test, CallSite site) {
  require_same_size(algorithm, keys.size(), in.size());
  const auto same_key = [&](const auto& a, const auto& b) {
    return call(same, kiln::get<0>(a), kiln::get<0>(b));
  };
  Paired<KeysOut, Out> both_out{keys_out, out};
  const std::size_t runs = drop_repeats(algorithm, Paired<const Keys, const In>{keys, in}, both_out,
                                        same_key, test, site);
  const bool in_place = test == KeptBy::own_neighbours;
  require_apart(algorithm, {AnyRange::output(keys_out), runs}, {AnyRange::output(out), runs},
                in_place ? Sharing::at_one_index : Sharing::never);
  return runs;
}

}  // namespace detail

/// Writes the first key of each run and the fold of its values, and returns the number of runs. The
/// outputs need only fit that many.
template <DeviceRange Keys, DeviceRange In, OutputRange KeysOut, OutputRange Out,
          class F = std::plus<>, class Same = std::equal_to<>>
std::size_t reduce_by_key(const Keys& keys, const In& values, KeysOut&& keys_out, Out&& values_out,
                          const F& op = {}, const Same& same = {}, detail::CallSite site = {}) {
  return detail::reduce_runs("reduce_by_key", keys, values, keys_out, values_out, op, same, site);
}

/// Writes the first element and the length of each run, and returns the number of runs.
template <DeviceRange In, OutputRange Values, OutputRange Lengths, class Same = std::equal_to<>>
std::size_t run_length_encode(const In& in, Values&& values, Lengths&& lengths,
                              const Same& same = {}, detail::CallSite site = {}) {
  using Given = detail::RangeValue<Lengths>;
  using Length =
      std::conditional_t<std::integral<Given> && sizeof(Given) <= 4, std::uint32_t, std::uint64_t>;
  const auto one = [](const auto&) { return kiln::constant(Length{1}); };
  return detail::reduce_runs("run_length_encode", in, detail::mapped(in, one), values, lengths,
                             std::plus<>{}, same, site);
}

/// `inclusive_scan` of each run by itself.
template <DeviceRange Keys, DeviceRange In, OutputRange Out, class F = std::plus<>,
          class Same = std::equal_to<>>
void inclusive_scan_by_key(const Keys& keys, const In& values, Out&& out, const F& op = {},
                           const Same& same = {}, detail::CallSite site = {}) {
  using T = detail::RangeValue<In>;
  using Acc = detail::AccumulatorFor<F, T, T, detail::RangeValue<Out>>;
  detail::run_by_key(
      detail::by_key_of<Acc>("inclusive_scan_by_key", keys, values, out, op, same, nullptr, site));
}

/// `exclusive_scan` of each run by itself, from `init`.
template <DeviceRange Keys, DeviceRange In, OutputRange Out, Element Init, class F = std::plus<>,
          class Same = std::equal_to<>>
void exclusive_scan_by_key(const Keys& keys, const In& values, Out&& out, const Init& init,
                           const F& op = {}, const Same& same = {}, detail::CallSite site = {}) {
  using Acc = detail::AccumulatorFor<F, Init, detail::RangeValue<In>, detail::RangeValue<Out>>;
  const Acc first = kiln::cast<Acc>(init);
  detail::run_by_key(
      detail::by_key_of<Acc>("exclusive_scan_by_key", keys, values, out, op, same, &first, site));
}

/// Copies the first key of each run and its value, and returns the number of runs.
template <DeviceRange Keys, DeviceRange In, OutputRange KeysOut, OutputRange Out,
          class Same = std::equal_to<>>
std::size_t unique_by_key_copy(const Keys& keys, const In& values, KeysOut&& keys_out,
                               Out&& values_out, const Same& same = {},
                               detail::CallSite site = {}) {
  return detail::first_of_runs("unique_by_key_copy", keys, values, keys_out, values_out, same,
                               detail::KeptBy::neighbours, site);
}

/// Moves the first key of each run and its value to the front, and returns the number of runs.
template <OutputRange Keys, OutputRange Values, class Same = std::equal_to<>>
std::size_t unique_by_key(Keys&& keys, Values&& values, const Same& same = {},
                          detail::CallSite site = {}) {
  return detail::first_of_runs("unique_by_key", keys, values, keys, values, same,
                               detail::KeptBy::own_neighbours, site);
}

}  // namespace kiln
