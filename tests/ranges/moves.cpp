// Views in the hands of the standard library, which swaps, moves and assigns them.
#include <algorithm>
#include <utility>

#include "tests/ranges/data.hpp"

using kiln::Buffer;
using kiln::View;

namespace {

// The first element of each view.
template <class V>
std::vector<int> firsts(const std::vector<V>& list) {
  std::vector<int> elements;
  for (const V& view : list) elements.push_back(view.to_vector().front());
  return elements;
}

// `at(k)` is a view whose only element is `k`. No step may write an element.
void check_moves(const auto& at) {
  auto u = at(0);
  auto v = at(1);
  using List = std::vector<decltype(u)>;
  std::swap(u, v);
  CHECK(firsts(List{u, v}) == std::vector{1, 0});
  swap(u, v);
  CHECK(firsts(List{u, v}) == std::vector{0, 1});
  std::ranges::swap(u, v);
  std::swap(u, u);
  CHECK(firsts(List{u, v}) == std::vector{1, 0});
  const auto old = std::exchange(v, u);
  CHECK(firsts(List{old, std::exchange(u, at(2)), u, v}) == std::vector{0, 1, 2, 1});
  STATIC_REQUIRE(!std::is_swappable_v<decltype(old)>);

  const auto first = [](const auto& view) { return view.to_vector().front(); };
  List list;
  for (const int k : {3, 1, 4, 0, 5, 2}) list.push_back(at(k));
  std::ranges::sort(list, {}, first);
  CHECK(firsts(list) == std::vector{0, 1, 2, 3, 4, 5});
  list.erase(list.begin() + 1);
  list.insert(list.begin(), at(5));
  CHECK(firsts(list) == std::vector{5, 0, 2, 3, 4, 5});
  std::ranges::stable_sort(list, std::greater{}, first);
  std::erase_if(list, [&](const auto& view) { return first(view) % 2 != 0; });
  CHECK(firsts(list) == std::vector{4, 2, 0});
  const List other = {u, v};
  list = other;
  CHECK(firsts(list) == std::vector{2, 1});
  list.assign(2, old);
  CHECK(firsts(list) == std::vector{0, 0});
}

}  // namespace

TEST_CASE("Swapping, sorting and erasing views writes no element", "[drivers]") {
  Buffer<int> x = {0, 1, 2, 3, 4, 5};
  check_moves([&](int k) { return x.slice(k, 1); });
  check_moves([&](int k) { return x.slice(k, 1) | kiln::views::reverse; });
  CHECK(x.to_vector() == std::vector{0, 1, 2, 3, 4, 5});
}

TEST_CASE("Assigning to a view writes its elements, wherever the view is kept") {
  Buffer<int> x = {0, 1, 2, 3, 4, 5};
  View<int> u = x.slice(0, 1);
  View<int> v = x.slice(1, 1);
  std::swap(u, v);
  std::vector list = {x.slice(2, 1), x.slice(3, 1), x.slice(4, 1)};
  list.erase(list.begin());
  u = std::move(v);
  v = x.slice(5, 1);  // NOLINT(bugprone-use-after-move)
  list[0] = list[1];
  list[1] = x.slice(2, 1);
  CHECK(x.to_vector() == std::vector{5, 0, 2, 4, 2, 5});
  CHECK_ERROR(std::exchange(u, 7), kiln::UsageError, says("moved from") && says("clone()"));
}

TEST_CASE("Assigning and swapping expressions leaves their operands alone", "[drivers]") {
  Buffer<int> a = {1};
  Buffer<int> b = {20};
  auto first = a + a;
  auto second = b + b;
  std::swap(first, second);
  second = a + b;
  CHECK(Buffer<int>(first).get(0) == 40);
  CHECK(Buffer<int>(second).get(0) == 21);
  CHECK(a.get(0) == 1);
  CHECK(b.get(0) == 20);
}
