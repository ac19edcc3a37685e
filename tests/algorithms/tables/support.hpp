// What the tests of tables and groups share.
#pragma once

#include <map>

#include "tests/algorithms/scans/support.hpp"

namespace tables {

using namespace scans;
namespace views = kiln::views;

/// A key of several sizes of scalar, with padding between them.
struct Place {
  std::int8_t floor;
  std::int64_t room;
  std::uint16_t desk;
  friend auto operator<=>(const Place&, const Place&) = default;
};
KILN_STRUCT(Place, floor, room, desk);

/// `n` of `distinct` keys from the whole range. Among them are zero, all ones, and those that a
/// GPU's table marks with a word that is zero, or half zero. With `skewed`, half the rows have one
/// key, and a quarter another.
inline std::vector<std::uint64_t> random_keys(std::size_t n, std::size_t distinct,
                                              std::uint64_t seed, bool skewed = false) {
  auto pool = random_vector<std::uint64_t>(std::max<std::size_t>(distinct, 5), 99);
  pool[0] = 0;
  pool[1] = 0x9e3779b97f4a7c15;
  pool[2] = UINT64_MAX;
  pool[3] = pool[1] + 1;
  pool[4] = pool[1] + (std::uint64_t{1} << 32);
  std::vector<std::uint64_t> keys = random_vector<std::uint64_t>(n, seed);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t popular = std::countr_zero(keys[i]);
    const std::size_t drawn = skewed && popular < 2 ? popular : keys[i] >> 8;
    keys[i] = pool[(distinct >= n ? i : drawn) % distinct];
  }
  return keys;
}

/// Fails if a key comes twice.
template <class Keys, class Values>
auto map_of(const Keys& keys, const Values& values) {
  const auto k = keys.to_vector();
  const auto v = values.to_vector();
  std::map<typename Keys::value_type, typename Values::value_type> all;
  for (std::size_t i = 0; i < std::min(k.size(), v.size()); ++i) all.emplace(k[i], v[i]);
  CHECK((all.size() == k.size() && k.size() == v.size()));
  return all;
}

/// Calls `body(Executor&)` in the device's own form and in one of the other kind: CPU or GPU.
template <class Body>
void on_cpu_and_gpu(const Body& body) {
  natively(body);
  INFO("form: the other class of device");
  const bool gpu = kiln::detail::traits_of(kiln::default_executor()).gpu;
  body(gpu ? executor(Form::cpu_scalar) : executor(Form::gpu_group_64));
}

}  // namespace tables
