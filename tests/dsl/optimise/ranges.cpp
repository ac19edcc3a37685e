// Range analysis, and all the passes together, on random arithmetic near the limits of its types.
#include <random>

#include "dsl/evaluate.hpp"
#include "dsl/optimise/ranges.hpp"
#include "tests/dsl/optimise/index_program.hpp"
#include "tests/dsl/optimise/lowered.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

// Near zero, or near a power of two at which some kind ends.
std::int64_t awkward(std::mt19937_64& random) {
  constexpr int powers[] = {0, 0, 0, 3, 7, 8, 15, 16, 30, 31, 32, 33, 62, 63};
  const std::uint64_t size =
      (std::uint64_t{1} << powers[random() % std::size(powers)]) + random() % 9 - 4;
  return static_cast<std::int64_t>(random() % 4 == 0 ? -size : size);
}

}  // namespace

TEST_CASE("the bounds of an operation hold all its results") {
  using detail::Kind;
  using detail::Op;
  std::mt19937_64 random(1);
  std::size_t outside = 0;
  std::size_t wrapped = 0;
  for (int trial = 0; trial < 60000; ++trial) {
    const auto kind = static_cast<Kind>(static_cast<int>(Kind::i32) + random() % 4);
    const bool casts = random() % 8 == 0;
    const auto op =
        casts ? Op::cast : static_cast<Op>(static_cast<int>(Op::negate) + random() % 18);
    const detail::Node node = {.op = op,
                               .kind = casts               ? static_cast<Kind>(random() % 9)
                                       : is_comparison(op) ? Kind::boolean
                                                           : kind};
    std::array<detail::Bounds, 3> bounds;
    detail::Bits bits = {};
    for (std::size_t k = 0; k < 2; ++k) {
      std::array values = {awkward(random), awkward(random), awkward(random)};
      if (random() % 2 == 0) values = {values[0] & -4, values[0], values[0] | 3};
      std::ranges::sort(values);
      bounds[k] = {{values[0], values[2]}, kind};
      bits[k] = detail::convert_bits(values[random() % 3], Kind::i64, kind);
    }
    if (can_fault(node) && bits[1] == 0) continue;
    const detail::Interval result = point_of(node.kind, evaluate(node, kind, bits));
    outside += result.within(bounds_of(node, bounds).actual()) ? 0 : 1;
    if (!cannot_wrap(node, bounds) || size_of(kind) == 8) continue;
    const detail::Bits wide = {detail::convert_bits(bits[0], kind, Kind::i64),
                               detail::convert_bits(bits[1], kind, Kind::i64)};
    wrapped +=
        result == point_of(Kind::i64, evaluate({.op = op, .kind = Kind::i64}, Kind::i64, wide)) ? 0
                                                                                                : 1;
  }
  CHECK(outside == 0);
  CHECK(wrapped == 0);
}

TEST_CASE("random index arithmetic gives the same plain, rolled and specialised") {
  using detail::Fact;
  const char* const more = std::getenv("KILN_TEST_SEEDS");
  std::size_t rolled = 0;
  std::size_t narrowed = 0;
  for (std::uint64_t seed = 0; seed < (more != nullptr ? std::stoull(more) : 600); ++seed) {
    std::mt19937_64 random(seed);
    const std::int64_t n = std::clamp<std::int64_t>(awkward(random), 100, std::int64_t{1} << 40);
    const IndexProgram program = {seed, {n, n - 1, awkward(random), awkward(random)}};
    Lowered f(n, program, 20);
    if (seed % 3 == 0)
      f.facts[detail::Size::elements] = {Fact::Is::below, static_cast<std::uint64_t>(n + 1)};
    for (Fact& fact : f.facts.slots) {
      if (seed % 2 == 0 || random() % 4 != 0) continue;
      fact = fact.value < INT32_MAX ? Fact{Fact::Is::below, fact.value + 1 + random() % 3} : Fact{};
    }
    f.code = specialise(f.code, f.recording(), f.facts, {true, 400});
    rolled += f.general.tables.empty() ? 0 : 1;
    narrowed += f.count(detail::Op::add, detail::Kind::i32) != 0 ? 1 : 0;
    for (const std::int64_t wanted :
         {std::int64_t{0}, std::int64_t{1}, std::int64_t{57}, n / 2, (std::int64_t{1} << 31) - 1,
          std::int64_t{1} << 31, std::int64_t{1} << 32, n - 2, n - 1}) {
      const std::int64_t i = std::min(wanted, n - 1);
      const std::uint64_t expected = host_value(program(i));
      CAPTURE(seed, i);
      REQUIRE(f.run(f.general, i) == expected);
      REQUIRE(f.run(f.code, i) == expected);
    }
  }
  CHECK(rolled > 100);
  CHECK(narrowed > 100);
}

TEST_CASE("the range of an offset is known while tracing if only the host's numbers make it") {
  std::vector<detail::Interval> ranges;
  const Lowered f(10, [&](auto i) {
    const auto note = [&](const auto& offset) {
      ranges.push_back(
          host_range(*detail::active_recording, term(cast<std::int64_t>(offset)).node));
    };
    loop(-2, 5, [&](auto k) { note(-k * 2), note(k + i); });
    loop(4, -5, -2, note);
    return i;
  });
  ranges.resize(3);  // The rest come from probes.
  CHECK(ranges == std::vector<detail::Interval>{{-8, 4}, {}, {-4, 4}});
}
