// Shaped views, broadcasting and stencils against plain host loops.
#include <algorithm>

#include "dsl/recording.hpp"
#include "tests/ranges/shapes.hpp"

using namespace kiln::test;
using kiln::Buffer;
using kiln::UsageError;
namespace views = kiln::views;
namespace edge = kiln::edge;

TEST_CASE("A transpose is read and written", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const auto& shape : matrices()) {
      const int h = shape[0], w = shape[1];
      CAPTURE(h, w);
      const auto host = random_vector<std::int16_t>(h * w, 1);
      const auto turned = table(w, h, [&](int j, int i) { return host[i * w + j]; });
      Guarded x(host, e);
      x.view() = x.view() | views::reshape(h, w) | views::transpose;
      CHECK_SAME(x.read(), turned);
      if (h < 66 || w < 65) continue;
      (x.view() | views::reshape(h, w) | views::transpose) = x.view();
      CHECK_SAME(x.read(), host);
    }
  });
}

TEST_CASE("permute, on four axes of structs", "[races]") {
  const int a = 2, b = static_cast<int>(sized(37, 17)), c = 3, d = static_cast<int>(sized(45, 18));
  std::vector<Reading> host;
  for (int i = 0; i < a * b * c * d; ++i) host.push_back({static_cast<std::int16_t>(i), i * 0.5f});
  const auto expected = table(d * a, c * b, [&](int i, int j) {
    return host[((i % a * b + j % b) * c + j / b) * d + i / a];
  });
  for_each_form({Form::native, Form::gpu_group_64}, [&](kiln::Executor& e) {
    const auto u =
        Buffer<Reading>(e, host) | views::reshape(a, b, c, d) | views::permute(3, 0, 2, 1);
    CHECK((u.extents() == std::array<std::size_t, 4>{1u * d, a, c, 1u * b}));
    CHECK_SAME(u.to_vector(), expected);
    // Behind a flat view, the coordinates come from divisions.
    CHECK_SAME((u | views::drop(1)).to_vector(), std::vector(expected.begin() + 1, expected.end()));
  });
}

TEST_CASE("Blocks, rows and columns combine by broadcasting", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    for (const auto& shape : matrices()) {
      const int h = shape[0], w = shape[1];
      if (h == 1 || w == 1) continue;
      CAPTURE(h, w);
      auto host = random_vector<int>((h + 2) * (w + 3), 1, -99, 99);
      const auto row = random_vector<int>(w, 2, -99, 99);
      const auto column = random_vector<int>(h, 3, -99, 99);
      Buffer<int> x(e, host);
      const auto inner = x | views::reshape(h + 2, w + 3) | views::block({1, 2}, {h, w});
      inner += (Buffer<int>(e, column) | views::reshape(h, 1)) *
               (Buffer<int>(e, row) | views::reshape(w));
      table(h, w,
            [&](int i, int j) { return host[(i + 1) * (w + 3) + j + 2] += column[i] * row[j]; });
      CHECK_SAME(x.to_vector(), host);
    }
  });
}

TEST_CASE("A flat operand is the whole shape or one row") {
  Buffer<int> x{1, 2, 3, 4, 5, 6};
  const Buffer<int> row{10, 20, 30};
  const auto u = x | views::reshape(2, 3);
  CHECK((u + row - 2 * x).to_vector() == std::vector{9, 18, 27, 6, 15, 24});
  CHECK((row | views::broadcast(2, 3)).to_vector() == std::vector{10, 20, 30, 10, 20, 30});
  CHECK(kiln::sum(u | views::block({0, 1}, {2, 2})) == 16);
  CHECK((u | views::transpose).extent(-1) == 2);

  CHECK_ERROR(u + (u | views::transpose), UsageError, says("(2, 3) and (3, 2)"));
  Buffer<int> other = row.clone();
  kiln::for_each(views::zip(u, other), [](auto& v, auto by) { v += by; });
  CHECK(x.to_vector() == std::vector{11, 22, 33, 14, 25, 36});
  CHECK_ERROR(views::zip(u, other) = std::tuple(0, 0), UsageError, says("cannot be written"));
  CHECK_ERROR(u + Buffer<int>(2), UsageError, says("(2) and (2, 3)"));
  CHECK_ERROR(u = u | views::transpose, UsageError, says("(3, 2) cannot be assigned to (2, 3)"));
  CHECK_ERROR(x | views::reshape(4, 2), UsageError, says("(4, 2) has 8") && says("has 6"));
  CHECK_ERROR(x | views::reshape(-2, -3), UsageError, says("negative"));
  CHECK_ERROR(x | views::reshape(1ull << 63, 2, 0), UsageError, says("63 bits"));
  CHECK_ERROR(u | views::block({1, 1}, {2, 2}), UsageError, says("does not lie within (2, 3)"));
  CHECK_ERROR(u | views::permute(1, 1), UsageError, says("got 1, 1"));
  CHECK_ERROR(u.extent(2), UsageError, says("no axis 2"));
}

TEST_CASE("Lambdas take coordinates, on the device and on the host") {
  const int h = 70, w = 90;
  const auto host = random_vector<int>(h * w, 1, -99, 99);
  const auto u = Buffer<int>(host) | views::reshape(h, w);
  const auto v = Buffer<int>(h * w) | views::reshape(w, h);
  const auto body = [=](auto i, auto j) { v(j, i) = i < j ? u(i, j) + 0 : u(0, j) - 1; };
  kiln::for_each(views::indices(h, w), body);
  CHECK_SAME(v.to_vector(),
             table(w, h, [&](int j, int i) { return i < j ? host[i * w + j] : host[j] - 1; }));
  v = 0;
  body(2, 5);
  CHECK(kiln::host_value(v(5, 2)) == host[2 * w + 5]);
}

TEST_CASE("Stencils in two dimensions, under each edge rule", "[races]") {
  const auto check = [](std::initializer_list<Form> forms, const auto& rule, const auto& fetch) {
    for_each_form(forms, [&](kiln::Executor& e) {
      for (const auto& shape : matrices()) {
        const int h = shape[0], w = shape[1];
        CAPTURE(h, w);
        const auto host = random_vector<int>(h * w, 1, -99, 99);
        const auto f = [](auto at) { return at(-1, 0) + 2 * at(0, 2) - 3 * at(3, -1) + at(0, 0); };
        Buffer<int> x(e, host);
        x = x | views::reshape(h, w) | views::stencil(rule, f);
        CHECK_SAME(x.to_vector(), table(h, w, [&](int i, int j) {
                     return f([&](int di, int dj) { return fetch(host, h, w, i + di, j + dj); });
                   }));
      }
    });
  };
  check({Form::native, Form::gpu}, edge::wrap,
        [](const auto& x, int h, int w, int i, int j) { return x[(i + h) % h * w + (j + w) % w]; });
  check({Form::cpu_scalar}, edge::clamp, [](const auto& x, int h, int w, int i, int j) {
    return x[std::clamp(i, 0, h - 1) * w + std::clamp(j, 0, w - 1)];
  });
  check({Form::native}, edge::constant(7), [](const auto& x, int h, int w, int i, int j) {
    return i < 0 || i >= h || j < 0 || j >= w ? 7 : x[i * w + j];
  });
}

TEST_CASE("Stencils in one and three dimensions, nested, cut and in loops", "[races]") {
  for_each_form({Form::native, Form::gpu}, [](kiln::Executor& e) {
    const int d = 5, h = static_cast<int>(sized(40, 11)), w = static_cast<int>(sized(200, 70));
    const int n = d * h * w;
    const auto host = random_vector<int>(n, 1, -99, 99);
    const Buffer<int> x(e, host);

    const auto slope =
        views::stencil(edge::clamp, [](auto at) { return at(1, -1, 1) - at(0, 0, 0); });
    const auto sloped = [&](const std::vector<int>& v) {
      return table(d * h, w, [&](int i, int j) {
        const int plane = std::min(i / h + 1, d - 1);
        return v[(plane * h + std::max(i % h - 1, 0)) * w + std::min(j + 1, w - 1)] - v[i * w + j];
      });
    };
    const auto twice = sloped(sloped(host));
    const auto chain = x | views::reshape(d, h, w) | slope | slope |
                       views::block({1, 1, 2}, {d - 1, h - 1, w - 2});
    CHECK_SAME(chain.to_vector(), table((d - 1) * (h - 1), w - 2, [&](int i, int j) {
                 return twice[((i / (h - 1) + 1) * h + i % (h - 1) + 1) * w + j + 2];
               }));

    const auto window = [&](auto at) {
      kiln::Var<int> total = at(n + 9);
      kiln::loop(-n - 2, -n + 3, [&](auto k) { total += at(k); });
      return total;
    };
    CHECK_SAME((x | views::stencil(edge::wrap, window)).to_vector(), table(1, n, [&](int, int j) {
                 int total = host[(j + 9) % n];
                 for (int k = -2; k < 3; ++k) total += host[(j + k + n) % n];
                 return total;
               }));
  });
}

TEST_CASE("A stencil's interior has no division and no edge test, and offsets are arguments") {
  Buffer<float> x(2048 * 2048, 1.0f), y(x.size());
  const auto shift = [&](int by) {
    y = x | views::reshape(2048, 2048) |
        views::stencil(edge::clamp, [=](auto at) { return at(by, -1); });
  };
  const std::string source = kiln::source_of([&] { shift(1); });
  const auto first = source.find("kiln_load_inner(");
  const std::string interior = source.substr(first, source.find("\n}", first) - first);
  CHECK_THAT(interior, says("buf0[") && !says("?") && !says("if") && !says("/") && !says(">>"));
  const auto builds = y.executor().stats().builds;
  shift(5);
  CHECK(y.executor().stats().builds == builds);
}

TEST_CASE("An offset of any size follows the edge rule", "[drivers]") {
  const Buffer<int> x = {1, 2, 3};
  const auto check = [&](const auto& rule, std::int64_t offset, const std::vector<int>& expected) {
    CAPTURE(offset);
    const kiln::Scalar<std::int64_t> traced(offset);
    CHECK((x | views::stencil(rule, [&](auto at) { return at(*traced); })).to_vector() == expected);
    CHECK((x | views::stencil(rule, [&](auto at) { return at(offset); })).to_vector() == expected);
  };
  check(edge::clamp, INT64_MAX, {3, 3, 3});
  check(edge::clamp, INT64_MIN, {1, 1, 1});
  for (const std::int64_t offset : {INT64_MAX, INT64_MIN}) {
    check(edge::constant(7), offset, {7, 7, 7});
    check(edge::wrap, offset, {2, 3, 1});  // Both are 1 modulo 3.
  }
}

TEST_CASE("What a stencil records grows in step with its taps, and stays sorted for look-up") {
  namespace detail = kiln::detail;
  const Buffer<float> x(100'000);
  const auto recorded = [&](int taps) {
    const auto filtered = x | views::stencil(edge::clamp, [=](auto at) {
                            auto sum = at(0);
                            for (int k = 1; k <= taps; ++k) sum += at(k);
                            return sum;
                          });
    detail::Trace trace;
    detail::trace_hook<float(detail::Index)>(
        trace, "load", [&](const auto& i) { return load_element(filtered, i); });
    const detail::Recording& r = trace.recording();
    CHECK(std::ranges::is_sorted(r.coordinates, {}, &detail::NotedCoordinate::index));
    return r.tape.size() + r.slots.size() + r.coordinates.size();
  };
  CHECK(recorded(32'000) <= 4 * recorded(8'000));
}

TEST_CASE("Shapes above 2^32 elements", "[.large]") {
  const std::int64_t h = 65539, w = 65551;
  const auto pattern = views::transform([](auto i, auto j) { return (3 * i + 7 * j) % 251; });
  Buffer<std::uint8_t> x(views::indices(h, w) | pattern), y(x.size());
  const auto u = x | views::reshape(h, w);
  CHECK(x.get(x.size() - 1) == (3 * (h - 1) + 7 * (w - 1)) % 251);
  y = u | views::transpose;
  CHECK(kiln::equal(y, u | views::transpose));
  CHECK(y.get(y.size() - 2) == (3 * (h - 2) + 7 * (w - 1)) % 251);
  y = u | views::stencil(edge::clamp, [](auto at) { return (at(1, 1) - at(0, 0) + 251) % 251; });
  CHECK(kiln::count(y, 10) == static_cast<std::size_t>((h - 1) * (w - 1)));
  CHECK(kiln::sum(kiln::sum(u, kiln::Axis{0})) == kiln::sum(x));
  CHECK(kiln::sum(kiln::sum(u, kiln::Axis{1})) == kiln::sum(x));
}
