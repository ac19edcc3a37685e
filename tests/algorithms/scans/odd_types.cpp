// Accumulators that are smaller than a word or have padding, which compilers find hard.
#include <kiln/kiln.hpp>

#include "tests/support/test.hpp"

namespace odd_types {
namespace {

struct Padded {
  std::int32_t total;
  std::uint8_t flags;
};
KILN_STRUCT(Padded, total, flags);

struct Gapped {
  bool seen;
  float total;
};
KILN_STRUCT(Gapped, seen, total);

struct Colour {
  std::uint8_t red, green, blue;
};
KILN_STRUCT(Colour, red, green, blue);

// `make` gives the element for a number, and `read` takes a number back out of a total.
template <class T, class Make, class Op, class Read>
void check_folds(const Make& make, const Op& op, const Read& read) {
  const kiln::Buffer<int> keys{1, 1, 2, 2, 2}, numbers{1, 2, 4, 8, 16}, offsets{0, 2, 5};
  kiln::Buffer<T> in(5), out(5), two(2);
  kiln::Buffer<int> keys_out(2);
  kiln::transform(numbers, in, make);
  const auto numbers_in = [&](const kiln::Buffer<T>& totals) {
    std::vector<int> all;
    for (const T& total : totals.to_vector()) all.push_back(read(total));
    return all;
  };
  kiln::inclusive_scan_by_key(keys, in, out, op);
  CHECK(numbers_in(out) == std::vector{1, 3, 4, 12, 28});
  kiln::reduce_by_key(keys, in, keys_out, two, op);
  CHECK(numbers_in(two) == std::vector{3, 28});
  kiln::inclusive_scan(in, out, op);
  CHECK(numbers_in(out) == std::vector{1, 3, 7, 15, 31});
  kiln::segmented_reduce(in, offsets, out.slice(0, 2), T{}, op);
  CHECK(numbers_in(out) == std::vector{3, 28, 7, 15, 31});
  CHECK(read(kiln::reduce(in, T{}, op)) == 31);
}

TEST_CASE("Folds take a byte", "[folds]") {
  check_folds<std::uint8_t>(
      [](auto v) { return kiln::cast<std::uint8_t>(v); },
      kiln::commutative([](auto a, auto b) { return kiln::cast<std::uint8_t>(a | b); }),
      [](int v) { return v; });
}

TEST_CASE("Folds take three bytes", "[folds]") {
  check_folds<Colour>(
      [](auto v) { return kiln::make<Colour>(0, 1, v); },
      [](auto a, auto b) { return kiln::make<Colour>(a.red, b.green, a.blue | b.blue); },
      [](Colour c) { return c.blue; });
}

TEST_CASE("Folds take a struct that ends in padding", "[folds]") {
  check_folds<Padded>(
      [](auto v) { return kiln::make<Padded>(1, v); },
      [](auto a, auto b) { return kiln::make<Padded>(a.total + b.total, a.flags | b.flags); },
      [](Padded p) { return p.flags; });
}

TEST_CASE("Folds take a struct with a gap", "[folds]") {
  check_folds<Gapped>(
      [](auto v) { return kiln::make<Gapped>(true, v); },
      [](auto a, auto b) { return kiln::make<Gapped>(a.seen | b.seen, a.total + b.total); },
      [](Gapped g) { return static_cast<int>(g.total); });
}

TEST_CASE("Folds take a vector of three bytes", "[folds]") {
  using Bytes = kiln::Vec<std::uint8_t, 3>;
  check_folds<Bytes>([](auto v) { return kiln::make<Bytes>(0, 1, v); },
                     [](auto a, auto b) { return kiln::cast<Bytes>(a | b); },
                     [](Bytes b) { return b[2]; });
}

}  // namespace
}  // namespace odd_types
