// The forms that take a projection, against those of std::ranges.
#include "tests/algorithms/tables/support.hpp"

namespace tables {
namespace {

namespace ranges = std::ranges;

constexpr auto shift = &Affine::shift;
constexpr auto scale = &Affine::scale;
constexpr auto is_small = [](auto v) { return v < 3U; };

const std::vector<Affine> records = {{9, 1}, {1, 2}, {2, 2}, {2, 5}, {7, 5}, {5, 8}};

std::size_t place_of(std::vector<Affine>::const_iterator at) { return at - records.begin(); }

}  // namespace

TEST_CASE("Searches see the projections of the elements") {
  const Buffer<Affine> x(records);
  const auto& h = records;
  CHECK(kiln::find(x, 2U, scale) == place_of(ranges::find(h, 2U, scale)));
  CHECK(kiln::find_if(x, is_small, scale) == place_of(ranges::find_if(h, is_small, scale)));
  CHECK(std::cmp_equal(kiln::count(x, 5U, shift), ranges::count(h, 5U, shift)));
  CHECK(kiln::adjacent_find(x, {}, scale) == place_of(ranges::adjacent_find(h, {}, scale)));
  CHECK(kiln::max_element(x, {}, shift) == place_of(ranges::max_element(h, {}, shift)));
  CHECK((kiln::is_sorted(x, {}, shift) && !kiln::is_sorted(x, {}, scale)));
  CHECK(kiln::upper_bound(x, 2U, {}, shift) == place_of(ranges::upper_bound(h, 2U, {}, shift)));
  CHECK(
      kiln::mismatch(x.slice(1, 5), x, {}, scale, shift) ==
      place_of(ranges::mismatch(h.begin() + 1, h.end(), h.begin(), h.end(), {}, scale, shift).in2));
}

TEST_CASE("Selections test the projections, and move whole elements") {
  Buffer<Affine> x(records), out(records.size());
  std::vector<Affine> h = records, kept;
  ranges::copy_if(h, std::back_inserter(kept), is_small, scale);
  CHECK_HOLDS(out.slice(0, kiln::copy_if(x, out, is_small, scale)), kept);

  kiln::for_each(
      x, [](auto& s) { s += 10U; }, scale);
  kiln::for_each(
      x, [](auto& s) { s *= 2U; }, [](auto& r) -> auto& { return r.shift; });
  for (Affine& r : h) r = {r.scale + 10, r.shift * 2};
  kiln::replace(x, 16U, {0, 0}, shift);
  ranges::replace(h, 16U, Affine{0, 0}, shift);
  CHECK_HOLDS(x, h);

  x.resize(kiln::unique(x, {}, shift));
  // Clang 14 cannot compile the subrange that ranges::unique returns.
  const auto same_shift = [](Affine a, Affine b) { return a.shift == b.shift; };
  h.erase(std::unique(h.begin(), h.end(), same_shift), h.end());
  CHECK_HOLDS(x, h);
}

// Each other form is the same composition, so the usual run only compiles this.
TEST_CASE("Every form takes its projection in the place that std::ranges does", "[.forms]") {
  Buffer<Affine> x(records), out(records.size()), rest(records.size());
  Buffer<std::uint32_t> numbers(records.size());
  CHECK((kiln::any_of(x, is_small, scale) && !kiln::all_of(x, is_small, scale)));
  CHECK_FALSE(kiln::none_of(x, is_small, scale));
  CHECK(kiln::count_if(x, is_small, shift) == 3);
  CHECK(kiln::find_if_not(x, is_small, shift) == 3);
  CHECK(
      (kiln::is_partitioned(x, is_small, shift) && kiln::partition_point(x, is_small, shift) == 3));
  CHECK(kiln::is_sorted_until(x, {}, scale) == 1);
  CHECK(kiln::min_element(x, {}, scale) == kiln::minmax_element(x, {}, scale).first);
  CHECK(kiln::lower_bound(x, 5U, {}, shift) == kiln::equal_range(x, 5U, {}, shift).first);
  CHECK(kiln::binary_search(x, 8U, {}, shift));
  CHECK(kiln::search_n(x, 2, 5U, {}, shift) == 3);
  CHECK(kiln::search(x, x.slice(1, 3), {}, shift, scale) == 0);
  CHECK(kiln::find_end(x, Buffer<std::uint32_t>{2}, {}, shift) == 2);
  CHECK(kiln::equal(x.slice(1, 3), x.slice(0, 3), {}, scale, shift));
  CHECK(kiln::is_permutation(x.slice(1, 3), x.slice(0, 3), {}, scale, shift));
  CHECK(kiln::includes(x, x.slice(1, 3), {}, shift, scale));
  CHECK(kiln::lexicographical_compare(x, x, {}, shift, scale));
  kiln::transform(
      x, numbers, [&](auto s) { return kiln::lower_bound(x, s, {}, shift); }, scale);
  CHECK(numbers.get(0) == 6);
  kiln::transform(x, x, numbers, std::plus<>{}, scale, shift);
  CHECK(numbers.get(0) == 10);
  CHECK(kiln::remove_copy(x, out, 2U, scale) == 4);
  CHECK(kiln::unique_copy(x, out, {}, scale) == 5);
  CHECK(kiln::partition_copy(x, out, rest, is_small, scale) == 3);
  CHECK(kiln::partition(x, is_small, scale) == kiln::stable_partition(x, is_small, scale));
  CHECK((kiln::next_permutation(x, {}, scale) && kiln::prev_permutation(x, {}, scale)));
  kiln::replace_if(x, is_small, Affine{4, 4}, scale);
  CHECK(kiln::remove(x, 4U, scale) == 3);
  CHECK(kiln::remove_if(out.slice(0, 3), is_small, scale) == 0);
}

}  // namespace tables
