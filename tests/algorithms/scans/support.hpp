// What the tests of the sweeping algorithms share: forms, sizes and element types.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace scans {

using kiln::Buffer;
using kiln::Executor;
using kiln::UsageError;
using kiln::test::executor;
using kiln::test::Form;
using kiln::test::random_vector;
using kiln::test::sized;

/// x -> scale * x + shift. Composition is associative and does not commute.
struct Affine {
  std::uint32_t scale, shift;
  friend bool operator==(const Affine&, const Affine&) = default;
};
KILN_STRUCT(Affine, scale, shift);

inline constexpr auto compose = [](auto f, auto g) {
  return kiln::make<Affine>(f.scale * g.scale, f.shift * g.scale + g.shift);
};

/// The scales are odd, so that no map makes those before it irrelevant.
inline std::vector<Affine> random_maps(std::size_t n, std::uint64_t seed) {
  const auto bits = random_vector<std::uint32_t>(2 * n, seed);
  std::vector<Affine> maps(n);
  for (std::size_t i = 0; i < n; ++i) maps[i] = {bits[2 * i] | 1, bits[2 * i + 1]};
  return maps;
}

/// The GPU skeletons on small tiles, which a CPU driver builds quickly, with groups that wait for
/// each other, or that stall and take over. A CPU can wait, since each of its threads takes a group
/// to its end.
inline Executor& small_gpu(bool waits) {
  const auto make = [](bool progress) {
    auto traits = kiln::test::traits_for(Form::gpu);
    const bool is_cpu = !kiln::detail::traits_of(executor(Form::native)).gpu;
    traits.group_progress = progress && (traits.group_progress || is_cpu);
    traits.stalls_groups = !progress;
    traits.max_group_size = std::min<std::size_t>(traits.max_group_size, progress ? 128 : 64);
    traits.local_memory_bytes = progress ? 12000 : 6000;
    return kiln::detail::make_executor(kiln::default_executor().device(), traits);
  };
  static Executor executors[] = {make(false), make(true)};
  return executors[waits ? 1 : 0];
}

/// Calls `body(Executor&)` in the device's own form, which under Oclgrind is a GPU's.
template <class Body>
void natively(const Body& body) {
  body(executor(Form::native));
}

/// Calls `body(Executor&)` in the device's own form and in the single-pass GPU form.
template <class Body>
void in_main_forms(const Body& body) {
  kiln::test::for_each_form({Form::native}, body);
  INFO("form: single pass");
  body(small_gpu(true));
}

/// Calls `body(Executor&)` in every form that a sweep has.
template <class Body>
void in_all_forms(const Body& body) {
  kiln::test::for_each_form({Form::native, Form::cpu_scalar, Form::gpu_group_1}, body);
  for (const bool waits : {false, true}) {
    INFO("form: small tiles, waiting: " << waits);
    body(small_gpu(waits));
  }
}

/// Whether groups wait for each other on a CPU, which is slow while other processes use its cores.
inline bool spins_on_cpu(const Executor& e) {
  return kiln::detail::traits_of(e).group_progress &&
         !kiln::detail::traits_of(kiln::default_executor()).gpu;
}

/// 0, 1, either side of every pack and tile, and above a million.
inline std::vector<std::size_t> sizes(const Executor& e) {
  if (kiln::test::simulated()) return {0, 1, 17, 1024, 6200};
  std::vector<std::size_t> all = {0, 1, 2, 100'003};
  if (!spins_on_cpu(e)) all.push_back(1'100'001);
  for (std::size_t tile = 4; tile <= 32768; tile *= 2) {
    all.insert(all.end(), {tile - 1, tile, tile + 1});
  }
  if (kiln::detail::traits_of(kiln::default_executor()).gpu) {
    for (const std::size_t tile : {2560, 4096, 5120, 5632, 6144, 10240, 11264, 12288}) {
      all.insert(all.end(), {tile - 1, tile, tile + 1});
    }
  }
  return all;
}

/// A size of many tiles and chunks.
inline std::size_t many() { return sized(100'003, 3100); }

/// The first index at which the two differ, or -1. Catch2 would print both vectors whole.
template <class T>
std::ptrdiff_t difference(const std::vector<T>& actual, const std::vector<T>& expected) {
  const auto at = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  return at.first == actual.end() && at.second == expected.end() ? -1 : at.first - actual.begin();
}

#define CHECK_HOLDS(device_range, expected) \
  CHECK(scans::difference((device_range).to_vector(), expected) == -1)

/// More elements than 32 bits can count.
inline constexpr std::size_t huge = (std::size_t{1} << 32) + 100'003;

/// Skips the case unless the device is a GPU that can hold `huge` bytes, several times over.
#define NEED_HUGE_DEVICE()                                                    \
  if (const auto& traits = kiln::detail::traits_of(kiln::default_executor()); \
      !traits.gpu || traits.max_allocation_bytes < scans::huge)               \
  SKIP("more than 2^32 elements need a GPU that allocates over 4 GiB, not " << traits.name)

}  // namespace scans
