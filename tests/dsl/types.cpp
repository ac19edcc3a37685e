// Structs, vectors, tuples, complex numbers and halves as elements, captures and accumulators.
#include <boost/hana/adapt_struct.hpp>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace shapes {

struct Tagged {
  int tag;
  Vec<float, 2> at;
};
KILN_STRUCT(Tagged, tag, at);

struct Nested {
  bool alive;
  Tagged inner;
  std::int16_t counts[3];
  Vec<float, 3> velocity;
  std::array<std::uint8_t, 3> colour;
  double mass;
};
KILN_STRUCT(Nested, alive, inner, counts, velocity, colour, mass);

#pragma pack(push, 1)
struct Packed {
  std::uint8_t kind;
  std::uint8_t flags[2];
};
#pragma pack(pop)
KILN_STRUCT(Packed, kind, flags);

// Its members are keywords of OpenCL C.
struct Awkward {
  int global;
  float half;
};
KILN_STRUCT(Awkward, global, half);

struct Adapted {
  char grade;
  float score;
};

}  // namespace shapes

BOOST_HANA_ADAPT_STRUCT(shapes::Adapted, grade, score);

using namespace shapes;

namespace {

template <class F>
auto tabulated(int n, const F& f) {
  std::vector<decltype(f(0))> values;
  for (int k = 0; k < n; ++k) values.push_back(f(k));
  return values;
}

}  // namespace

TEST_CASE("host and device agree on the layout of structs", "[races]") {
  if (!kiln::test::has_doubles()) return;
  const auto inputs = tabulated(37, [](int k) {
    const auto x = static_cast<float>(k);
    const auto byte = static_cast<std::uint8_t>(k);
    return Nested{k % 3 == 0, {k, {x, -x}}, {1, byte, 3}, {x, 2, 3}, {byte, 7, 9}, k / 7.0};
  });
  const Tagged shift = {100, {0.5F, 0.25F}};
  check_against_host(inputs, [=](auto n) {
    n.alive = !n.alive;
    n.inner = make<Tagged>(n.inner.tag + shift.tag, n.inner.at + shift.at);
    n.counts[2] = n.counts[n.inner.tag % 3];
    n.velocity.z = dot(n.velocity, n.velocity);
    n.colour[1] = n.colour[0];
    if (n.alive) n.mass *= 2;
    return n;
  });
}

TEST_CASE("three bytes or three floats are packed", "[races]") {
  static_assert(sizeof(Vec<std::uint8_t, 3>) == 3 && sizeof(Vec<float, 3>) == 12);
  const auto pixels = tabulated(53, [](int k) {
    return cast<Vec<std::uint8_t, 3>>(Vec<int, 3>{k, 3 * k, 255 - k});
  });
  check_against_host(pixels, [](auto p) {
    return cross(cast<Vec<float, 3>>(p), Vec<float, 3>{1, 2, 3});
  });
  check_against_host(default_executor(), pixels, [](auto p) {
    return make<Packed>(p.z, make<std::array<std::uint8_t, 2>>(p.y, p.x));
  });
}

TEST_CASE("members may have any name, and Hana's structs work") {
  CHECK(on_device(Awkward{3, 0.5F}, [](auto a) { return a.global * a.half; }) == 1.5F);
  const Adapted next = on_device(Adapted{'a', 2}, [](auto a) {
    return make<Adapted>(field(a, &Adapted::grade) + 1, kiln::get<1>(a) * 2);
  });
  CHECK(next.grade == 'b');
  CHECK(next.score == 4);
}

TEST_CASE("vectors work lane by lane") {
  const auto inputs = tabulated(21, [](int k) {
    return cast<Vec<float, 4>>(Vec<int, 4>{k, -k, 3, 4});
  });
  check_against_host(inputs, [](auto v) {
    auto w = 2 * v - kiln::abs(v);
    w.x += length(v);
    w *= kiln::min(v, 3.5F);
    return kiln::make_pair(w, v[cast<int>(v.x) % 4]);
  });
  Vec<std::int16_t, 16> wide = {};
  wide[15] = 7;
  CHECK(on_device(wide, [](auto v) { return (v + 1) << 1; })[15] == 16);
}

TEST_CASE("the extremes of vectors pass NaN on in each lane") {
  using Lanes = Vec<float, 3>;
  const Lanes a = {NAN, 1, 2};
  const Lanes b = {1, NAN, 3};
  CHECK(same_bits(minimum{}(a, b), Lanes{NAN, NAN, 2}));
  CHECK(same_bits(on_device(a, [=](auto v) { return maximum{}(v, b); }), Lanes{NAN, NAN, 3}));
}

TEST_CASE("complex numbers multiply") {
  using Complex = std::complex<float>;
  const Complex other(3, 4);
  CHECK(on_device(Complex(1, 2), [=](auto z) { return z * other; }) == Complex(-5, 10));
  const auto f = [=](auto z) {
    return kiln::exp(z) / other + kiln::sqrt(kiln::conj(z)) - z.real();
  };
  const Complex z(0.5F, -2);
  CHECK(std::abs(on_device(z, f) - (std::exp(z) / other + std::sqrt(std::conj(z)) - 0.5F)) < 1e-5F);
  const Buffer<Complex> ones(100, Complex(1, -1));
  CHECK(sum(ones * other) == Complex(700, 100));
}

TEST_CASE("every half converts to float and back", "[races]") {
  const auto all = tabulated(static_cast<int>(sized(1 << 16, 300)), [](int k) {
    return std::bit_cast<half>(static_cast<std::uint16_t>(k * 217));
  });
  check_against_host(all, [](auto h) { return kiln::make_pair(h + 0, cast<half>(h * 1.001F)); });
  CHECK(sum(Buffer<half>(3000, half(1))) == 3000);
}

TEST_CASE("tuples bind, compare and accumulate", "[races]") {
  const auto inputs = tabulated(45, [](int k) { return std::tuple{k % 5, 0.5F * k, k % 2 == 0}; });
  check_against_host(default_executor(), inputs, [](auto t) {
    const auto [a, b, c] = t;
    return kiln::make_tuple(c, kiln::make_pair(a, b) < std::pair{2, 9.0F}, t == t);
  });
  CHECK(max_value(Buffer(inputs)) == std::tuple{4, 22.0F, true});
}

TEST_CASE("a struct is an accumulator, a variable and a captured table", "[races]") {
  const Buffer<Tagged> table(tabulated(50, [](int k) { return Tagged{k, {1, 2}}; }));
  const auto add = [](auto a, auto b) { return make<Tagged>(a.tag + b.tag, a.at + b.at); };
  const Tagged total = reduce(table, Tagged{1, {0, 0}}, add);
  CHECK(same_bits(total, Tagged{1226, {50, 100}}));
  CHECK(same_bits(total, on_device(50, [&](auto n) {
                    Var<Tagged> running = Tagged{1, {0, 0}};
                    loop(0, n, [&](auto i) { running = add(running, table[i]); });
                    return running;
                  })));
}

TEST_CASE("a member of an element is stored alone", "[races]") {
  Buffer<Tagged> b(20, Tagged{1, {2, 3}});
  launch(Grid{20}, [&](auto item) { b[item.global_id(0)].at.y = item.global_id(0); });
  CHECK(same_bits(b.get(19), Tagged{1, {2, 19}}));
}
