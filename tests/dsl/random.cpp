// Random numbers: the published answers of Philox, and the distributions.
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

using Words = Vec<std::uint32_t, 4>;
using Key = Vec<std::uint32_t, 2>;

std::vector<std::int64_t> indices(std::size_t n) {
  std::vector<std::int64_t> all(n);
  for (std::size_t i = 0; i < n; ++i) all[i] = static_cast<std::int64_t>(i);
  return all;
}

}  // namespace

TEST_CASE("plain and traced streams draw the same numbers on the host") {
  Rng plain(7, 1ULL << 40);
  Rng hybrid(constant(7), 1ULL << 40);
  for (unsigned k = 1; k < 200; ++k) {
    REQUIRE(plain.bits<std::uint8_t>() == host_value(hybrid.bits<std::uint8_t>()));
    REQUIRE(plain.normal() == host_value(hybrid.normal()));
    REQUIRE(plain.uniform<double>() == host_value(hybrid.uniform<double>()));
    REQUIRE(plain.below(k << 24) == host_value(hybrid.below(k << 24)));
    REQUIRE(plain.normal<double>() == host_value(hybrid.normal<double>()));
    REQUIRE(plain.uniform(std::int64_t{-5}, INT64_MAX) ==
            host_value(hybrid.uniform(std::int64_t{-5}, INT64_MAX)));
  }
}

// The known answers are those that Salmon, Moraes, Dror and Shaw published with Random123.
TEST_CASE("Philox4x32-10 gives its published answers") {
  const auto check = [](Words counter, Key key, Words answer) {
    CHECK(same_bits(philox(counter, key), answer));
    CHECK(same_bits(on_device(counter, [=](auto c) { return philox(c, key); }), answer));
  };
  check({}, {}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  check({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  check({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0},
        {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
  Rng g(0, 0);
  CHECK(g.bits() == 0x6627e8d5);
  CHECK(g.bits<std::uint64_t>() == 0xbc57ac4ce169c58d);
}

TEST_CASE("a stream gives the same bits on the host and on a device", "[races]") {
  check_against_host(indices(37), [](auto i) {
    Rng g(0x1234'5678'9abcULL, i + (std::int64_t{1} << 32));
    Var<std::uint32_t> mixed = 0U;
    loop(0, i % 7, [&] { mixed ^= g.bits(); });
    const auto u = g.uniform();
    const auto large = g.below(3'000'000'000U);
    return kiln::make_tuple(mixed, u, large, g.uniform(-3, 3));
  });
  if (!has_doubles()) return;
  check_against_host(indices(37), [](auto i) { return Rng(7, i).template uniform<double>(); });
}

TEST_CASE("the distributions have their moments") {
  const std::size_t n = 1 << 16;
  const auto moments = [](auto i) {
    Rng g(7, i);
    const auto u = g.uniform();
    const auto z = g.normal();
    const auto w = g.normal();
    const auto die = g.uniform(1, 6);
    return make<Vec<float, 8>>(u, u * u, z, z * z, z * w, w * w * w * w, die, die == 6);
  };
  const auto total =
      transform_reduce(Buffer(indices(n)), Vec<float, 8>{}, std::plus<>{}, moments) / float{n};
  const float means[] = {0.5F, 1 / 3.0F, 0, 1, 0, 3, 3.5F, 1 / 6.0F};
  const float deviations[] = {0.29F, 0.3F, 1, 1.42F, 1, 9.8F, 1.71F, 0.38F};
  for (std::size_t k = 0; k < 8; ++k) {
    CHECK(total[k] == Approx(means[k]).margin(4 * deviations[k] / 256));
  }
}

TEST_CASE("a stream that all elements would share is refused") {
  CHECK_ERROR(on_device(1.0F, [](auto v) { return v + Rng(1, 2).uniform(); }), UsageError,
              says("the element's index"));
}
