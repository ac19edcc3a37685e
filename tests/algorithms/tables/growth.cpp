// Buffers that change their size, and outputs that keep nothing.
#include <kiln/ocl.hpp>

#include "tests/algorithms/tables/support.hpp"

namespace tables {

TEST_CASE("A buffer follows std::vector through random changes of size", "[races]") {
  Buffer<int> x;
  std::vector<int> expected;
  const auto is_odd = [](auto v) { return v % 2 != 0; };
  std::size_t moves = 0;
  for (const int draw : random_vector<int>(sized(300, 40), 1, 0, 7 * 200)) {
    CAPTURE(draw, expected.size());
    const std::vector<int> before = expected, some = random_vector<int>(draw / 7, draw);
    const std::size_t capacity = x.capacity();
    const int action = expected.size() > 20'000 ? 0 : draw % 7;
    if (action == 0) x.resize(some.size(), 5), expected.resize(some.size(), 5);
    if (action == 1) x.resize(x.size() + 3), expected.resize(expected.size() + 3);
    if (action == 2) x.push_back(draw), expected.push_back(draw);
    if (action == 3) x.append(some), std::ranges::copy(some, std::back_inserter(expected));
    if (action == 4) x.append(x), std::ranges::copy(before, std::back_inserter(expected));
    if (action == 5) {
      x.append(x | views::filter(is_odd));
      std::ranges::copy_if(before, std::back_inserter(expected), is_odd);
    }
    if (action == 6) x.reserve(some.size());
    CHECK_HOLDS(x, expected);
    CHECK(x.capacity() >= std::max(capacity, x.size()));
    moves += x.capacity() != capacity ? 1 : 0;
  }
  CHECK(moves < 20);
  x.shrink_to_fit();
  CHECK(x.capacity() == expected.size());
  CHECK_HOLDS(x, expected);
}

TEST_CASE("Views stay attached until the capacity changes, and then keep the old elements") {
  Buffer<int> x{1, 2};
  x.reserve(3);
  const auto view = x.view();
  x.push_back(3);
  x.set(0, 7);
  x.push_back(4);
  x.set(1, 8);
  CHECK(view.to_vector() == std::vector{7, 2});
  CHECK(x.to_vector() == std::vector{7, 8, 3, 4});

  Buffer<int> other = std::move(x);
  x.push_back(1);  // NOLINT(bugprone-use-after-move)
  swap(x, other);
  CHECK((x.capacity() == 6 && other.capacity() == 1));
  x.clear();
  CHECK((x.empty() && x.capacity() == 6));
}

TEST_CASE("A buffer that cannot grow says why, and keeps its elements") {
  Buffer<int> x{1, 2};
  {
    const auto mapped = x.map();
    CHECK_ERROR(x.push_back(3), UsageError, says("mapped"));
    CHECK_ERROR(x.resize(1), UsageError, says("mapped"));
  }
  CHECK_ERROR(x.resize(SIZE_MAX / 8), kiln::OutOfMemoryError, says("bytes") || says("iB"));
  CHECK_ERROR(x.resize(-1), UsageError, says("-1"));
  auto adopted = Buffer<int>::from_native(x.executor(), x.native(), 2);
  CHECK(x.to_vector() == std::vector{1, 2});
  const kiln::ocl::Buffer<int> foreign(x.executor().context(), 4);
  adopted = Buffer<int>::from_native(x.executor(), foreign.native(), 2);
  CHECK_ERROR(adopted.reserve(3), UsageError, says("from_native") && says("clone()"));
}

TEST_CASE("A buffer is made from a filtered view, or from two iterators") {
  const auto rare = [](auto i) { return i % 9'999'999 == 0; };
  // The first has too many candidates to be given room for them all.
  CHECK(Buffer(views::iota(0, 20'000'000) | views::filter(rare)).to_vector() ==
        std::vector{0, 9'999'999, 19'999'998});
  CHECK(Buffer<int>(views::iota(1, 9) | views::filter(rare)).empty());
  const std::array host = {1, 2, 3};
  CHECK(Buffer(kiln::default_executor(), host.begin() + 1, host.end()).to_vector() ==
        std::vector{2, 3});
}

TEST_CASE("Growing inside fuse changes no result") {
  Buffer<int> x(3, 1);
  kiln::fuse([&] {
    for (int k = 0; k < 3; ++k) {
      x = x + 1;
      x.append(x.slice(0, 1) * 2);
    }
  });
  CHECK(x.to_vector() == std::vector{4, 4, 4, 6, 7, 8});
}

TEST_CASE("views::discard takes an output that is not wanted") {
  Buffer<int> keys{2, 1, 2, 1}, values{1, 2, 3, 4}, sums(2);
  kiln::stable_sort_by_key(keys, values);
  CHECK(values.to_vector() == std::vector{2, 4, 1, 3});
  CHECK(kiln::reduce_by_key(keys, values, views::discard<int>(4), sums) == 2);
  CHECK(sums.to_vector() == std::vector{6, 4});
}

}  // namespace tables
