// Outputs that overlap their inputs, their indices or each other.
#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "tests/ranges/data.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;

namespace {

using Ints = std::vector<int>;

// Some elements of the pool: a view, and the places that it names before the call.
template <class V>
struct Drawn {
  V view;
  std::vector<std::size_t> places;
};

// Two buffers, each of three blocks, and their model on the host. A block holds a permutation, so
// that it can serve as indices.
class Pool {
 public:
  Pool(std::size_t n, std::uint64_t seed)
      : n_(n), random_(seed), model_(6 * n), buffers_{Buffer<int>(3 * n), Buffer<int>(3 * n)} {
    for (auto block = model_.begin(); block != model_.end(); block += n) {
      std::iota(block, block + n, 0);
      std::shuffle(block, block + n, random_);
    }
    kiln::copy(std::span(model_).first(3 * n), buffers_[0]);
    kiln::copy(std::span(model_).last(3 * n), buffers_[1]);
  }

  // Mostly a block, and at times anywhere.
  auto slice() {
    return slice_at(random_() % 2, random_() % 4 == 0 ? random_() % (2 * n_) : block());
  }

  auto reversed() {
    auto [view, places] = slice();
    std::ranges::reverse(places);
    return Drawn<decltype(view | views::reverse)>{view | views::reverse, places};
  }

  auto gathered() {
    const auto base = slice();
    const auto indices = slice_at(random_() % 2, block());
    const auto view = base.view | views::gather(indices.view);
    std::vector<std::size_t> places;
    for (const int index : read(indices)) places.push_back(base.places[index]);
    return Drawn<decltype(view)>{view, places};
  }

  [[nodiscard]] Ints read(const auto& operand) const {
    Ints values;
    for (const std::size_t place : operand.places) values.push_back(model_[place]);
    return values;
  }

  void write(const auto& operand, const Ints& values) {
    for (std::size_t i = 0; i < values.size(); ++i) model_[operand.places[i]] = values[i];
  }

  [[nodiscard]] bool matches() const { return on_device() == model_; }

 private:
  std::size_t block() { return random_() % 3 * n_; }

  Drawn<kiln::View<int>> slice_at(std::size_t buffer, std::size_t first) {
    std::vector<std::size_t> places(n_);
    std::iota(places.begin(), places.end(), 3 * n_ * buffer + first);
    return {buffers_[buffer].slice(first, n_), places};
  }

  [[nodiscard]] Ints on_device() const {
    Ints all = buffers_[0].to_vector();
    std::ranges::copy(buffers_[1].to_vector(), std::back_inserter(all));
    return all;
  }

  std::size_t n_;
  std::mt19937_64 random_;
  Ints model_;
  std::array<Buffer<int>, 2> buffers_;
};

bool meet(const auto& a, const auto& b) {
  const std::set places(a.places.begin(), a.places.end());
  return std::ranges::any_of(b.places, [&](std::size_t place) { return places.contains(place); });
}

constexpr auto is_odd = [](auto v) { return v % 2 != 0; };

// Each step draws its operands, calls an algorithm, and does the same to the model. The first of
// two outputs may hold the second's indices, and any input may lie anywhere.

void assign_to_zip(Pool& pool) {
  const auto [a, x] = std::pair{pool.slice(), pool.slice()};
  const auto [b, y] = std::pair{pool.gathered(), pool.gathered()};
  if (meet(a, b)) return;
  views::zip(a.view, b.view) = views::zip(y.view, x.view);
  const Ints second = pool.read(x);
  pool.write(a, pool.read(y));
  pool.write(b, second);
}

void swap_two(Pool& pool) {
  const auto a = pool.slice();
  const auto b = pool.gathered();
  if (meet(a, b)) return;
  kiln::swap_ranges(a.view, b.view);
  const Ints second = pool.read(a);
  pool.write(a, pool.read(b));
  pool.write(b, second);
}

void scan_into_gather(Pool& pool) {
  const auto in = pool.reversed();
  const auto out = pool.gathered();
  kiln::inclusive_scan(in.view, out.view, std::bit_xor<>{});
  Ints values = pool.read(in);
  std::inclusive_scan(values.begin(), values.end(), values.begin(), std::bit_xor<>{});
  pool.write(out, values);
}

void split_in_two(Pool& pool) {
  const auto in = pool.slice();
  const auto yes = pool.slice();
  const auto no = pool.gathered();
  if (meet(yes, no)) return;
  kiln::partition_copy(in.view, yes.view, no.view, is_odd);
  Ints odd;
  Ints even;
  for (const int v : pool.read(in)) (is_odd(v) ? odd : even).push_back(v);
  pool.write(yes, odd);
  pool.write(no, even);
}

void partition_gather(Pool& pool) {
  const auto range = pool.gathered();
  kiln::stable_partition(range.view, is_odd);
  Ints values = pool.read(range);
  std::stable_partition(values.begin(), values.end(), is_odd);
  pool.write(range, values);
}

void reverse_gather(Pool& pool) {
  const auto range = pool.gathered();
  kiln::reverse(range.view);
  Ints values = pool.read(range);
  std::ranges::reverse(values);
  pool.write(range, values);
}

void sort_pairs(Pool& pool, const auto& keys, const auto& values) {
  if (meet(keys, values)) {
    CHECK_ERROR(kiln::sort_by_key(keys.view, values.view), UsageError, says("overlap"));
    return;
  }
  kiln::sort_by_key(keys.view, values.view);
  Ints sorted = pool.read(keys);
  const Ints unsorted = pool.read(values);
  Ints moved(sorted.size());
  std::iota(moved.begin(), moved.end(), 0);
  std::ranges::stable_sort(moved, {}, [&](int i) { return sorted[i]; });
  for (int& i : moved) i = unsorted[i];
  std::ranges::sort(sorted);
  pool.write(keys, sorted);
  pool.write(values, moved);
}

void sort_gather_by_slice(Pool& pool) {
  const auto keys = pool.slice();
  sort_pairs(pool, keys, pool.gathered());
}

void sort_slice_by_reverse(Pool& pool) {
  const auto keys = pool.reversed();
  sort_pairs(pool, keys, pool.slice());
}

void check_steps(std::size_t largest, std::initializer_list<void (*)(Pool&)> steps) {
  std::size_t number = 0;
  for (const auto step : steps) {
    for (std::size_t seed = 0; seed < sized(60, 6); ++seed) {
      const std::size_t n = seed % 10 == 9 ? largest : 1 + 7 * seed % 50;
      CAPTURE(number, seed, n);
      Pool pool(n, seed);
      step(pool);
      REQUIRE(pool.matches());
    }
    ++number;
  }
}

}  // namespace

TEST_CASE("Random views of two buffers act as if all were read first", "[drivers]") {
  check_steps(9001, {assign_to_zip, swap_two, scan_into_gather, split_in_two, reverse_gather});
  check_steps(200, {partition_gather, sort_gather_by_slice, sort_slice_by_reverse});
}

TEST_CASE("An output's indices are read before they are overwritten", "[races][drivers]") {
  const Buffer<int> next = {0, 1, 2};
  const Buffer<int> v = {10, 20, 30};
  Buffer<int> at = {2, 0, 1};
  Buffer<int> out(3);
  const auto both = views::zip(at, out | views::gather(at));
  both = views::zip(next, v);
  CHECK(out.to_vector() == Ints{20, 30, 10});
  CHECK(at.to_vector() == Ints{0, 1, 2});

  kiln::for_each(both, [](auto& index, auto& value) {
    value += index;
    index = 2 - index;
  });
  CHECK(out.to_vector() == Ints{20, 31, 12});
  CHECK(at.to_vector() == Ints{2, 1, 0});
}

TEST_CASE("An algorithm of several steps keeps its first view of indices and captures") {
  Buffer<int> a = {1, 2, 3, 0};
  CHECK(kiln::next_permutation(a | views::gather(a)));  // From 2 3 0 1 to 2 3 1 0.
  CHECK(a.to_vector() == Ints{0, 2, 3, 1});

  // The order of these elements is that of `3 * v % n`.
  const int n = 100'003;
  Buffer<int> x(views::iota(0, n) * 3 % n);
  kiln::nth_element(x, 60'000, {}, [&](auto v) { return x[v]; });
  CHECK(x.get(60'000) == 20'000);
}

TEST_CASE("Two outputs may share a buffer, but no element", "[drivers]") {
  Buffer<int> a = {3, 30, 1, 10, 2, 20};
  const auto refused = says("overlap");
  CHECK_ERROR(kiln::sort_by_key(a | views::reverse, a), UsageError, refused);
  CHECK_ERROR(kiln::sort(views::zip(a | views::reverse, a)), UsageError, refused);
  CHECK_ERROR(kiln::swap_ranges(a.slice(0, 5), a.slice(1, 5)), UsageError, refused);
  CHECK_ERROR(kiln::equal_range(a, a, a, a | views::reverse), UsageError, refused);
  const auto half = a.slice(0, 3);
  CHECK_ERROR(kiln::merge_by_key(half, half, half, half, a, a), UsageError, refused);
  CHECK(a.to_vector() == Ints{3, 30, 1, 10, 2, 20});

  kiln::sort_by_key(a | views::stride(2), a | views::drop(1) | views::stride(2));
  kiln::swap_ranges(a, a);
  CHECK(a.to_vector() == Ints{1, 10, 2, 20, 3, 30});
  kiln::swap_ranges(a, a | views::reverse);
  CHECK(a.to_vector() == Ints{30, 3, 20, 2, 10, 1});
  CHECK(kiln::partition_copy(a, a, a | views::reverse, is_odd) == 2);
  CHECK(a.to_vector() == Ints{3, 1, 10, 2, 20, 30});
  CHECK_ERROR(kiln::partition_copy(a, a, a.slice(1, 5) | views::reverse | views::drop(1), is_odd),
              UsageError, refused);
}

TEST_CASE("Keys and values of runs cannot share an element") {
  Buffer<int> a = {1, 1, 2, 3};
  CHECK(kiln::unique_by_key(a, a) == 3);
  CHECK_ERROR(kiln::unique_by_key(a.slice(0, 3), a.slice(1, 3)), UsageError, says("overlap"));
  CHECK_ERROR(kiln::reduce_by_key(a, a, a, a), UsageError, says("overlap"));
}
