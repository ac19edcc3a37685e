// range-v3's ranges as host ranges, in and out, and Kiln's containers in `ranges::to`.
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/any_view.hpp>
#include <range/v3/view/c_str.hpp>
#include <range/v3/view/chunk.hpp>
#include <range/v3/view/concat.hpp>
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/generate.hpp>
#include <range/v3/view/getlines.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/istream.hpp>
#include <range/v3/view/join.hpp>
#include <range/v3/view/move.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/span.hpp>
#include <range/v3/view/stride.hpp>
#include <range/v3/view/take.hpp>
#include <range/v3/view/take_while.hpp>
#include <range/v3/view/transform.hpp>
#include <range/v3/view/zip.hpp>

#include <memory>
#include <sstream>

#include <kiln/distributed.hpp>
#include <kiln/kiln.hpp>
#include <kiln/range_v3.hpp>

#include "tests/support/test.hpp"

using kiln::Buffer;
using kiln::UsageError;
namespace rv = ranges::views;

namespace {

using Ints = std::vector<int>;

// Passes a new range from `make` through each way in.
template <class T>
void check_input(const std::vector<T>& expected, const auto& make) {
  CHECK(Buffer<T>(make()).to_vector() == expected);
  CHECK(ranges::to<Buffer<T>>(make()).to_vector() == expected);
  Buffer<T> assigned(expected.size()), copied(expected.size());
  assigned = make();
  CHECK(assigned.to_vector() == expected);
  kiln::copy(make(), copied);
  CHECK(copied.to_vector() == expected);
}

auto counting(int count) {
  return rv::generate([next = 0]() mutable { return next++; }) | rv::take(count);
}

// A range that is a std::ranges::view, which unlike range-v3's own need not be copyable.
struct MoveOnly : std::ranges::view_base {
  [[nodiscard]] int* begin() const { return elements->data(); }
  [[nodiscard]] int* end() const { return begin() + elements->size(); }
  std::unique_ptr<Ints> elements = std::make_unique<Ints>(Ints{4, 5});
};

// Programs tell the two kinds of range apart by these concepts.
static_assert(kiln::DeviceRange<Buffer<int>> && !std::ranges::range<Buffer<int>>);

}  // namespace

TEST_CASE("ranges of every traversal go in") {
  const Ints v = {1, 2, 3, 4, 5};
  check_input<int>({1, 3, 5}, [&] { return v | rv::filter([](int k) { return k % 2 != 0; }); });
  check_input<int>({1, 2}, [&] { return v | rv::take_while([](int k) { return k < 3; }); });
  check_input<char>({'a', 'b'}, [] { return rv::c_str(static_cast<const char*>("ab")); });
  check_input<int>({0, 1, 2}, [] { return counting(3); });
  check_input<int>({}, [] { return counting(0); });
  check_input<int>({4, 5}, [] { return MoveOnly(); });
  check_input<int>(v, [&] { return ranges::any_view<int>(v); });
  check_input<int>(v, [&] { return v | rv::chunk(2) | rv::join; });
  check_input<int>({1, 3, 5}, [&] {
    return v | rv::chunk(2) | rv::transform([](auto chunk) { return chunk.front(); });
  });
  check_input<int>({0, 1, 5, 1},
                   [&] { return rv::concat(rv::iota(0, 2), v | rv::reverse | rv::stride(4)); });
  check_input<double>({1, 2, 3, 4, 5}, [&] { return v | rv::move; });
}

TEST_CASE("ranges that are not the standard's go in") {
  const auto wide = [] { return rv::iota(std::uint64_t{1} << 40, (std::uint64_t{1} << 40) + 2); };
  STATIC_REQUIRE(!std::ranges::range<decltype(wide())>);
  check_input<std::uint64_t>({1ULL << 40, (1ULL << 40) + 1}, wide);
  CHECK(Buffer(wide()).get(1) == (1ULL << 40) + 1);
  check_input<float>({0, 0.5f}, [] {
    return rv::iota(std::size_t{0}, std::size_t{2}) | rv::transform([](auto k) { return k / 2.0; });
  });
}

TEST_CASE("a stream is read once") {
  std::istringstream text;
  const auto from = [&](const char* content) -> std::istream& {
    text = std::istringstream(content);
    return text;
  };
  check_input<int>({7, 8, 9}, [&] { return ranges::istream<int>(from("7 8 9")); });
  check_input<int>({3, 0, 2}, [&] {
    return ranges::getlines(from("one\n\nto")) |
           rv::transform([](const std::string& line) { return static_cast<int>(line.size()); });
  });
  Buffer<int> two(2, 1);
  CHECK_ERROR(two = ranges::istream<int>(from("7 8 9")), UsageError, says("3 and 2"));
  CHECK(two.to_vector() == Ints{1, 1});
}

TEST_CASE("proxy references go in as pairs and tuples") {
  Ints keys = {7, 8};
  const std::vector<float> values = {0.5f, 1.5f};
  check_input<std::pair<int, float>>({{7, 0.5f}, {8, 1.5f}}, [&] { return rv::zip(keys, values); });
  check_input<std::tuple<int, float>>({{7, 0.5f}, {8, 1.5f}},
                                      [&] { return rv::zip(keys, values); });
  check_input<std::tuple<int, float, int>>({{7, 0.5f, 1}, {8, 1.5f, 2}},
                                           [&] { return rv::zip(keys, values, rv::iota(1)); });
  const Buffer numbered(rv::enumerate(keys));
  CHECK(numbered.to_vector() == std::vector<std::pair<std::size_t, int>>{{0, 7}, {1, 8}});
}

TEST_CASE("views are written") {
  const Buffer<int> b = {1, 2, 3};
  const auto written = [&](const auto& view_of) {
    Ints v(6);
    kiln::copy(b, view_of(v));
    return v;
  };
  CHECK(written([](Ints& v) { return ranges::span<int>(&v[1], 3); }) == Ints{0, 1, 2, 3, 0, 0});
  CHECK(written([](Ints& v) { return v | rv::stride(2); }) == Ints{1, 0, 2, 0, 3, 0});
  CHECK(written([](Ints& v) { return v | rv::reverse | rv::take(3); }) == Ints{0, 0, 0, 3, 2, 1});
  CHECK(written([](Ints& v) { return v | rv::chunk(1) | rv::stride(2) | rv::join; }) ==
        Ints{1, 0, 2, 0, 3, 0});
  CHECK(written([](Ints& v) {
          return rv::iota(std::size_t{2}, std::size_t{5}) |
                 rv::transform([&v](std::size_t k) -> int& { return v[k]; });
        }) == Ints{0, 0, 1, 2, 3, 0});

  Ints v(4);
  CHECK_ERROR(kiln::copy(b, v | rv::reverse), UsageError, says("3 and 4"));
  CHECK(v == Ints(4));
}

TEST_CASE("a view that can be walked only once is written") {
  const Buffer<int> b = {1, 2, 3};
  Ints v(3), longer(4), shorter(2);
  kiln::copy(b, ranges::any_view<int&>(v));
  CHECK(v == Ints{1, 2, 3});
  Ints drawn(3);
  kiln::copy(b, rv::generate([next = 0]() mutable { return next++; }) | rv::take(3) |
                    rv::transform([&](int k) -> int& { return drawn.at(k); }));
  CHECK(drawn == Ints{1, 2, 3});
  CHECK_ERROR(kiln::copy(b, ranges::any_view<int&>(longer)), UsageError, says("3 and 4"));
  CHECK_ERROR(kiln::copy(b, ranges::any_view<int&>(shorter)), UsageError, says("3 and 2"));
}

TEST_CASE("a zip is written from pairs and from tuples") {
  Ints keys(2), more(2);
  std::vector<float> values(2);
  kiln::copy(Buffer<std::pair<int, float>>{{1, 0.5f}, {2, 1.5f}}, rv::zip(keys, values));
  CHECK((keys == Ints{1, 2} && values == std::vector{0.5f, 1.5f}));
  kiln::copy(Buffer<std::tuple<int, float>>{{3, 2.5f}, {4, 3.5f}}, rv::zip(keys, values));
  CHECK((keys == Ints{3, 4} && values == std::vector{2.5f, 3.5f}));
  kiln::copy(Buffer<std::tuple<int, float, int>>{{5, 0.0f, 7}, {6, 1.0f, 8}},
             rv::zip(keys, values, more));
  CHECK((keys == Ints{5, 6} && values == std::vector{0.0f, 1.0f} && more == Ints{7, 8}));
}

TEST_CASE("ranges::to makes Kiln's containers, and reads what the host can see") {
  const Ints v = {0, 1, 2};
  const Buffer<float> converted = v | ranges::to<Buffer<float>>();
  CHECK(converted.to_vector() == std::vector{0.0f, 1.0f, 2.0f});
  CHECK(ranges::to<std::vector>(converted.map()) == std::vector{0.0f, 1.0f, 2.0f});
  CHECK(Buffer(v.begin() + 1, v.end()).to_vector() == Ints{1, 2});
  const auto rows = v | rv::chunk(2) | ranges::to<std::vector<Buffer<int>>>();
  CHECK(rows.back().to_vector() == Ints{2});

  auto mirror = counting(3) | ranges::to<kiln::Mirror>();
  CHECK(mirror.view().to_vector() == v);
  CHECK((mirror | rv::reverse | ranges::to<std::vector>()) == Ints{2, 1, 0});
}

TEST_CASE("ranges::to deduces a buffer's element type") {
  const Buffer<int> piped = counting(3) | ranges::to<Buffer>();
  CHECK(piped.to_vector() == Ints{0, 1, 2});
  const Ints v = {4, 5};
  CHECK(ranges::to<Buffer>(rv::zip(v, v)).get(1) == std::pair(5, 5));
}

TEST_CASE("ranges::to makes and reads an SvmVector") {
  try {
    const kiln::SvmVector<int> probe;
  } catch (const kiln::UnsupportedError& error) {
    SKIP(error.what());
  }
  const auto shared = counting(3) | ranges::to<kiln::SvmVector>();
  CHECK(ranges::to<std::vector>(shared) == Ints{0, 1, 2});
}

TEST_CASE("a team takes and gives the same ranges") {
  const kiln::Team team({kiln::default_executor(), kiln::default_executor()});
  std::istringstream text("1 2 3");
  const kiln::Distributed read(team, ranges::istream<int>(text));
  Ints v(3);
  kiln::copy(read, ranges::any_view<int&>(v));
  CHECK(v == Ints{1, 2, 3});
  const kiln::Distributed<int> wide(team, rv::iota(std::int64_t{4}, std::int64_t{7}));
  kiln::copy(wide, v | rv::reverse);
  CHECK(v == Ints{6, 5, 4});
}
