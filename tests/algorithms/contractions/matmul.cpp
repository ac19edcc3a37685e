// Matrix products against a loop on the host.
#include <cmath>

#include "tests/algorithms/contractions/support.hpp"

namespace {

using namespace kiln;
using namespace kiln::test;

// Each operand is stored as it is or turned, from `offset` on in its buffer.
template <class T>
void check_product(Executor& executor, Sizes s, int turned = 0, std::size_t offset = 0) {
  INFO(s.batches << " x " << s.rows << " x " << s.columns << " x " << s.depth << ", turned "
                 << turned << ", from " << offset << ", in " << detail::type_of<T>().name);
  const auto a = small_numbers<T>(s.batches * s.rows * s.depth, s.rows);
  const auto b = small_numbers<T>(s.batches * s.depth * s.columns, s.columns + 1);
  const auto stored = [&](const std::vector<T>& x, std::size_t h, std::size_t w, bool turn) {
    std::vector<T> all(offset + x.size(), T(99.0f));
    for (std::size_t i = 0; i < x.size(); ++i)
      all[offset + (turn ? i / (h * w) * h * w + i % w * h + i / w % h : i)] = x[i];
    return Buffer<T>(executor, all).slice(offset, x.size()) |
           views::reshape(s.batches, turn ? w : h, turn ? h : w) |
           views::permute(0, turn ? 2 : 1, turn ? 1 : 2);
  };
  const auto product = matmul(stored(a, s.rows, s.depth, (turned & 1) != 0),
                              stored(b, s.depth, s.columns, (turned & 2) != 0));
  using Sum = typename decltype(product)::value_type;
  CHECK(product.extents() == std::array{s.batches, s.rows, s.columns});
  if (s.rows * s.columns * s.depth < 50'000'000) {
    CHECK(differences(product.to_vector(), host_product<Sum>(a, b, s)) == 0);
  } else if constexpr (!requires { T().imag(); }) {
    // Freivalds's check: both sides times a random vector, with no rounding.
    const auto weights = random_vector<int>(s.batches * s.columns, 3, 1, 1000);
    const auto times = [&](const auto& matrices, std::size_t rows, const auto& vectors) {
      const std::size_t depth = vectors.size() / s.batches;
      return host_product<double>(matrices, vectors, {rows, 1, depth, s.batches});
    };
    CHECK(differences(times(product.to_vector(), s.rows, weights),
                      times(a, s.rows, times(b, s.depth, weights))) == 0);
  }
}

template <class T>
void check_random_products(Executor& executor, int count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto extent = [&](std::size_t most) -> std::size_t {
    const std::size_t any = engine() % most + 1;
    const std::array<std::size_t, 8> kinds = {engine() % 2, any % 9,   any,       any,
                                              any,          any & ~7U, any & ~7U, any & ~7U};
    return kinds[engine() % kinds.size()];
  };
  for (int n = 0; n < count; ++n) {
    const Sizes sizes = {extent(300), extent(300), extent(400), engine() % 3 == 0 ? extent(5) : 1};
    const int turned = static_cast<int>(engine() % 4);
    check_product<T>(executor, sizes, turned, std::array{0, 0, 8, 3}[engine() % 4]);
  }
}

}  // namespace

TEST_CASE("a product is right in each form", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](Executor& executor) {
    check_product<float>(executor, {sized(150, 37), sized(131, 21), sized(139, 19), 2}, 1, 1);
    check_product<float>(executor, {24, 20, sized(5000, 260)}, 2);
  });
}

TEST_CASE("a product is right on the matrix units of warps", "[races]") {
  check_product<half>(on_warps(), {40, 24, 41});
  if (has_doubles()) check_product<double>(on_warps(), {33, 18, 22}, 3);
}

TEST_CASE("products of other types are right") {
  check_product<half>(default_executor(), {70, 50, 33});
  check_product<std::int8_t>(default_executor(), {70, 50, 33}, 3);
  check_product<std::complex<float>>(default_executor(), {70, 50, 33}, 2);
}

TEST_CASE("extents of 0 and 1 are right") {
  for (const Sizes sizes : {Sizes{0, 5, 3}, Sizes{5, 0, 3}, Sizes{20, 30, 0}, Sizes{9, 9, 9, 0},
                            Sizes{1, 1, 1}, Sizes{1, 70, 50}, Sizes{70, 1, 50}, Sizes{70, 50, 1}}) {
    check_product<float>(default_executor(), sizes);
  }
}

TEST_CASE("vectors and batches follow NumPy", "[slow]") {
  const auto a = small_numbers<int>(2 * 30 * 20, 1), b = small_numbers<int>(3 * 20 * 20, 2);
  const Buffer<int> left(a), right(b);
  const auto matrix = left | views::reshape(60, 20);
  const auto vector = right.slice(0, 20);
  CHECK(matmul(matrix, vector).extents() == std::array<std::size_t, 1>{60});
  CHECK(matmul(matrix, vector).to_vector() == host_product<int>(a, b, {60, 1, 20}));
  CHECK(matmul(right, matrix | views::reshape(1200, 1)).to_vector() ==
        host_product<int>(b, a, {1, 1, 1200}));
  CHECK(matmul(right.slice(0, 60), matrix).to_vector() == host_product<int>(b, a, {1, 20, 60}));
  CHECK(matmul(left, right).to_vector() == host_product<int>(a, b, {1, 1, 1200}));

  const auto shared =
      matmul(left | views::reshape(2, 30, 20), right.slice(0, 400) | views::reshape(20, 20));
  CHECK(shared.extents() == std::array<std::size_t, 3>{2, 30, 20});
  CHECK(shared.to_vector() == host_product<int>(a, b, {60, 20, 20}));

  const auto crossed =
      matmul(left | views::reshape(2, 1, 30, 20), right | views::reshape(3, 20, 20));
  CHECK(crossed.extents() == std::array<std::size_t, 4>{2, 3, 30, 20});
  std::vector<int> wanted;
  for (int n = 0; n < 6; ++n) {
    const std::vector one =
        host_product<int>(std::vector(a.begin() + n / 3 * 600, a.end()),
                          std::vector(b.begin() + n % 3 * 400, b.end()), {30, 20, 20});
    wanted.insert(wanted.end(), one.begin(), one.end());
  }
  CHECK(crossed.to_vector() == wanted);
}

TEST_CASE("operands of different types are converted", "[slow]") {
  using Complex = std::complex<float>;
  const auto a = small_numbers<Complex>(30 * 20, 1);
  const auto b = small_numbers<int>(20 * 20, 2);
  const Buffer<Complex> left(a);
  const Buffer<int> right(b);
  CHECK(matmul(left | views::reshape(30, 20), right | views::reshape(20, 20)).to_vector() ==
        host_product<Complex>(a, b, {30, 20, 20}));
  CHECK(matmul(right | views::reshape(20, 20), left.slice(0, 20)).to_vector() ==
        host_product<Complex>(b, a, {20, 1, 20}));
}

TEST_CASE("shapes that do not agree are shown") {
  const Buffer<float> x(24);
  CHECK_ERROR(matmul(x | views::reshape(4, 6), x | views::reshape(4, 6)), UsageError,
              says("(4, 6) and (4, 6)") && says("rows of 6") && says("columns of 4"));
  CHECK_ERROR(matmul(x | views::reshape(4, 6), x), UsageError, says("(4, 6) and (24)"));
  CHECK_ERROR(matmul(x | views::reshape(2, 3, 4), x | views::reshape(3, 4, 2)), UsageError,
              says("(2, 3, 4) and (3, 4, 2)") && says("equal or 1"));
  Buffer<float> out(16);
  CHECK_ERROR(out = matmul(x | views::reshape(6, 4), x | views::reshape(4, 6)), UsageError,
              says("36 and 16"));
}

TEST_CASE("random products are right in every form", "[slow]") {
  std::uint64_t seed = 0;
  for_each_form([&](Executor& executor) {
    check_random_products<float>(executor, 8, ++seed);
    check_random_products<std::int64_t>(executor, 2, ++seed);
    check_random_products<std::complex<float>>(executor, 2, ++seed);
    if (has_doubles()) check_random_products<double>(executor, 3, ++seed);
  });
}

TEST_CASE("random products are right on matrix units", "[slow]") {
  check_random_products<half>(on_warps(), 10, 100);
  if (has_doubles()) check_random_products<double>(on_warps(), 4, 101);
  on_warps().set_math(Executor::Math::fast);
  check_random_products<float>(on_warps(), 4, 102);
  on_warps().set_math(Executor::Math::exact);
}

TEST_CASE("large products of halves are right", "[slow]") {
  if (detail::traits_of(default_executor()).matrix_units !=
      detail::DeviceTraits::MatrixUnits::teams)
    SKIP("the device has no matrix units for teams of warps");
  for (int turned = 0; turned < 4; ++turned) {
    check_product<half>(default_executor(), {2184, 3000, 200}, turned);
    check_product<half>(default_executor(), {520, 200, 328, 3}, turned, 8);
  }
  check_product<half>(default_executor(), {1500, 1400, 136});
  check_product<half>(default_executor(), {1031, 1029, 1027}, 1, 3);
  check_product<half>(default_executor(), {64, 72, 100000}, 2);
  const Buffer<half> x(512 * 512, 1.0f);
  const auto square = x | views::reshape(512, 512);
  CHECK_THAT(source_of([&] { return matmul(square, square).to_vector(); }), says("wgmma"));
}

TEST_CASE("large products fill the largest tiles", "[slow]") {
  const std::size_t side = detail::traits_of(default_executor()).gpu ? 2000 : 600;
  check_product<float>(default_executor(), {side, side + 4, 300});
  check_product<float>(default_executor(), {side + 1, side - 1, 277}, 3);
  check_product<float>(default_executor(), {side + 1, side - 1, 277}, 0, 3);
  if (has_doubles()) check_product<double>(default_executor(), {side, side + 4, 300});
}

TEST_CASE("a long inner axis loses few digits", "[slow]") {
  constexpr std::size_t side = 16, depth = 1 << 20;
  for_each_form({Form::native, Form::gpu}, [&](Executor& executor) {
    const Buffer<float> tenths(executor, side * depth, 0.1f), ones(executor, side * depth, 1.0f);
    const auto product =
        matmul(tenths | views::reshape(side, depth), ones | views::reshape(depth, side));
    for (const float sum : product.to_vector()) REQUIRE(sum == Approx(0.1 * depth).epsilon(2e-4));
  });
}
