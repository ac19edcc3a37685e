// Enums, class templates and host tables, and the spellings that users try first.
#include <list>
#include <numeric>

#include <range/v3/view/iota.hpp>

#include "runtime/exec/program.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {
namespace ordinary {

enum class Material : std::uint8_t { matte, metal = 5, glass };
KILN_ENUM(Material, matte, metal, glass);
enum Side { left, right };
KILN_ENUM(Side, left, right);
enum Flags : std::int16_t { solid = 1, hot = 2, odd = -4 };

struct Tile {
  Material material;
  float weight;
};
KILN_STRUCT(Tile, material, weight);

constexpr int steps[3][2] = {{1, 0}, {0, -1}, {7, 9}};

float density(Material m) { return m == Material::metal ? 8.0F : 1.0F; }

template <class T>
struct Point {
  T x, y;

  Point operator+(const Point& o) const { return {x + o.x, y + o.y}; }
  Point& operator+=(const Point& o) { return *this = *this + o; }
  auto operator==(const Point& o) const { return x == o.x; }
  auto operator<(const Point& o) const { return y < o.y; }
  const T& operator[](int k) const { return k == 0 ? x : y; }
  [[nodiscard]] T size() const { return x * x + y * y; }
};
KILN_TEMPLATE_STRUCT(Point, x, y);

template <class T>
Point<T> operator*(T s, const Point<T>& p) {
  return {s * p.x, s * p.y};
}

template <class T>
T inner(const Point<T>& a, const Point<T>& b) {
  return a.x * b.x + a.y * b.y;
}

template <class T>
class Ray {
 public:
  Ray() = default;
  Ray(Point<T> from, Point<T> along) : origin(from), direction(along) {}
  [[nodiscard]] Point<T> at(T t) const { return origin + t * direction; }

  Point<T> origin = {}, direction = {};
  Like<T, Material> medium = Material::glass;
};
KILN_TEMPLATE_STRUCT(Ray, origin, direction, medium);

template <class T, int N>
struct Series {
  T terms[N];

  [[nodiscard]] T at(const T& x) const {
    T total = 0;
    for (const T& term : terms) total = total * x + term;
    return total;
  }
};
KILN_TEMPLATE_STRUCT(Series, terms);

template <class T>
T lesser(T a, T b) {
  return b < a ? b : a;
}

Value<float> total_of(const std::array<Value<float>, 3>& a) { return a[0] + a[1] + a[2]; }

std::vector<int> numbers(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace ordinary
}  // namespace

TEST_CASE("enums are elements, members, captures and results, and a switch takes them", "[races]") {
  using namespace ordinary;
  std::vector<Tile> tiles;
  for (const int k : numbers(40)) tiles.push_back({static_cast<Material>(k % 8), 1.0F * k});
  const Material favourite = Material::glass;
  check_against_host(tiles, [=](auto tile) {
    auto weight = tile.weight * density(tile.material);
    switch (tile.material) {
      case Material::matte: weight += 1; [[fallthrough]];
      case Material::metal: weight *= 2; break;
      case Material::glass: weight = 0; break;
      default: weight = -weight;
    }
    Var<Material> next = tile.material;
    when(tile.material == favourite || tile.material < Material::metal,
         [&] { next = cast<Material>(cast<int>(next) + 1); });
    return make<Tile>(select(weight > 100, Material::metal, next), weight);
  });

  Buffer<Material> kinds = {Material::glass, Material::matte, Material::metal, Material::matte};
  CHECK(count(kinds, Material::matte) == 2);
  CHECK(max_value(kinds) == Material::glass);
  sort(kinds);
  CHECK(kinds.to_vector() ==
        std::vector{Material::matte, Material::matte, Material::metal, Material::glass});
  for_each(kinds, [](auto& kind) { kind = Material::metal; });
  CHECK(kinds.get(3) == Material::metal);
}

TEST_CASE("unscoped enums count as numbers") {
  using namespace ordinary;
  const Buffer<int> widths = {10, 20};
  CHECK(on_device(right, [&](auto side) {
          Value<int> sign = left;
          switch (side) {
            case left: sign = -1; break;
            case right: sign = 1; break;
          }
          return sign * widths[side] + side;
        }) == 21);
  CHECK(on_device(static_cast<Flags>(solid | odd), [](auto flags) {
          return (flags & solid) && !(flags & hot) && flags ? flags * 2 : +flags;
        }) == -6);
}

TEST_CASE("a class template keeps its methods and operators in a lambda", "[races]") {
  using namespace ordinary;
  std::vector<Ray<float>> rays;
  for (const int k : numbers(37))
    rays.emplace_back(Point<float>{1.0F * k, 2}, Point<float>{0.5F, -1.0F * k});
  const Point<float> wind = {3, -4};
  check_against_host(rays, [=](auto ray) {
    auto p = ray.at(2) + wind;
    p += wind;
    p += ray.origin.y * wind + 0.5F * ray.direction;
    ray.origin = p.size() > 500 ? p : ray.at(p[0]);
    if (ray.direction == Point<float>{0.5F, 0}) ray.medium = Material::matte;
    return ray;
  });

  const Buffer<Point<float>> points = {{1, 5}, {2, 3}, {4, 4}};
  CHECK(reduce(points, Point<float>{}).y == 12);
  Buffer<Point<float>> sorted = points.clone();
  sort(sorted);
  CHECK(sorted.get(0).x == 2);
  for_each(sorted, [&](auto& p) {
    Var<Point<float>> total = p;
    const auto before = Var(total);
    loop(0, 3, [&](auto k) { total += points[k]; });
    const auto& [x, y] = total;
    p = Value<Point<float>>{inner(total, Value(wind)) + before.x, x - y};
  });
  CHECK(sorted.get(0).x == -31);
  CHECK(sorted.get(0).y == -6);

  const Series<float, 3> series = {{1, 2, 3}};
  CHECK(on_device(2.0F, [=](auto x) { return Value(series).at(x); }) == 11);
  CHECK(on_device(wind, grad([](auto p) { return p.size(); })).y == -8);
}

TEST_CASE("a host table takes a traced index", "[races]") {
  using namespace ordinary;
  const std::vector<Tile> tiles = {{Material::metal, 0.5F}, {Material::glass, -2}};
  const auto flags = table(std::vector{true, false, false, true, true});
  std::vector<float> many(sized(20'000, 300));
  std::iota(many.begin(), many.end(), 0.25F);
  const auto f = [&](auto i) {
    Value<float> total = table(many)[i * 7] + table(std::list{4, 5})[i % 2];
    for (auto k : range(i % 4)) total += table(steps)[k][0] * table(steps)[i % 3][1];
    if (flags[i % 5] && table(tiles)[i % 2].material == Material::metal)
      total *= table(tiles)[1].weight;
    return total;
  };
  check_against_host(numbers(40), f);
  many[14] = -1;
  const Executor e = executor(Form::cpu_widened);
  set_specialising(e, detail::Specialise::always);
  check_against_host(e, numbers(40), f);
  set_specialising(e, detail::Specialise::hot);
}

TEST_CASE("a host table refuses what it cannot hold, and checked mode finds a bad index") {
  const std::vector<int> none, two = {1, 2}, huge(70'000);
  Executor e(default_device());
  const Buffer<int> x(e, {1, 2});
  CHECK_ERROR(transform(x, [&](auto i) { return table(none)[i]; }), UsageError, says("not 0"));
  CHECK_ERROR(transform(x, [&](auto i) { return table(huge)[i]; }), UsageError,
              says("kiln::Buffer"));
  CHECK_ERROR(table(two)[2], UsageError, says("out of range"));
  e.set_checked(true);
  CHECK_ERROR(transform(x, [&](auto i) { return table(two)[i]; }).to_vector(), Error,
              says("ordinary_types.cpp:"));
}

TEST_CASE("the spellings that users try first work") {
  using namespace ordinary;
  Buffer<float> x = {1, 5}, y = {3, 4};
  Buffer<float> out(2);
  tabulate(out, [&](auto i) {
    if (i == 0) return x[i];
    return lesser(x[i], y[i] + 0.5F);
  });
  CHECK(out.to_vector() == std::vector{1.0F, 4.5F});
  for_each(views::iota(0, 2), [&](auto i) { swap(x[i], y[i]); });
  CHECK(x.to_vector() == std::vector{3.0F, 4.0F});
  CHECK(y.to_vector() == std::vector{1.0F, 5.0F});

  CHECK(on_device(2.5F, [](auto v) {
          return cast<int>(Value<Vec<float, 3>>{v, -v, 1});
        }) == Vec<int, 3>{2, -2, 1});
  CHECK(on_device(2.0F, [](auto v) { return Value<std::complex<float>>(v, 1) * v; }) ==
        std::complex<float>(4, 2));
  Buffer<std::complex<float>> z(2);
  z = x;
  CHECK(z.get(1) == std::complex<float>(4, 0));
  inclusive_scan(x, z);
  CHECK(z.get(1) == std::complex<float>(7, 0));
  CHECK(copy_if(x, z, [](auto v) { return v > 3; }) == 1);
  CHECK(z.get(0) == std::complex<float>(4, 0));

  CHECK(on_device(std::uint64_t{3}, [](auto key) {
          Var<std::uint64_t> h = key * 0x9e3779b97f4a7c15ULL;
          return key > 1 ? h : key * 2ULL;
        }) == 3 * 0x9e3779b97f4a7c15ULL);
  CHECK(on_device(2, [](auto v) {
          Var<std::array<float, 3>> a;
          for (auto& member : a) member = v;
          return total_of(a) + std::numeric_limits<decltype(v)>::digits;
        }) == 37);
  CHECK(on_device(Vec<float, 3>{0, 3, 4}, grad([](auto p) { return dot(p, p); })) ==
        Vec<float, 3>{0, 6, 8});
  CHECK(Buffer<std::size_t>(ranges::views::iota(std::size_t{0}, std::size_t{3})).get(2) == 2);

  const Buffer<int> keys = {7, 7};
  Buffer<int> firsts(2);
  Buffer<float> more(2);
  CHECK(reduce_by_key(keys, views::zip(x, y), firsts, views::zip(out, more)) == 1);
  CHECK(out.get(0) + 10 * more.get(0) == 67);
}

TEST_CASE("a lambda searches a sorted buffer", "[races]") {
  const std::vector<int> host = {1, 3, 3, 3, 8, 20, 21};
  const Buffer<int> sorted(host);
  const auto search = [&](auto v) {
    const auto [first, last] = equal_range(sorted, v);
    return make<Vec<int, 4>>(lower_bound(sorted, v), upper_bound(sorted.slice(0, 5), v),
                             last - first, binary_search(sorted, v));
  };
  const auto found = transform(views::iota(0, 23), search).to_vector();
  for (int v = 0; v < 23; ++v) {
    const auto [first, last] = std::equal_range(host.begin(), host.end(), v);
    CHECK(found[v] == make<Vec<int, 4>>(first - host.begin(),
                                        std::min<long>(last - host.begin(), 5), last - first,
                                        first != last));
  }
}
