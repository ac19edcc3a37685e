// The forms that a body's cost and a specialised launch choose, against plain loops on the host.
#include "tests/engine/specialise/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

template <std::size_t N>
using Place = std::array<std::int64_t, N>;

template <std::size_t N>
std::int64_t volume(const Place<N>& extents) {
  std::int64_t product = 1;
  for (const std::int64_t extent : extents) product *= extent;
  return product;
}

// The stencil on the host. Beyond a constant edge lies zero.
template <class T, std::size_t N, detail::EdgeRule Rule, class X, class F>
std::vector<T> stencil_on_host(const std::vector<T>& in, const Place<N>& extents,
                               detail::Edge<Rule, X>, const F& f) {
  std::vector<T> out;
  for (std::int64_t i = 0; i < volume(extents); ++i) {
    const auto at = [&](const auto&... given) {
      const Place<N> offsets = {host_value(given)...};
      std::int64_t index = 0;
      for (std::int64_t d = 0, stride = volume(extents); d < std::ssize(extents); ++d) {
        stride /= extents[d];
        const std::int64_t moved = i / stride % extents[d] + offsets[d];
        const std::int64_t held = std::clamp<std::int64_t>(moved, 0, extents[d] - 1);
        if (Rule == detail::EdgeRule::constant && held != moved) return T{};
        index += stride * (Rule == detail::EdgeRule::wrap
                               ? (moved % extents[d] + extents[d]) % extents[d]
                               : held);
      }
      return in[index];
    };
    out.push_back(static_cast<T>(host_value(f(at))));
  }
  return out;
}

// Returns the specialised source. The input starts `skipped` elements into its buffer.
template <class T, std::size_t N, class Edge, class F>
std::string check_stencil(Form form, const Place<N>& extents, Edge edge, const F& f,
                          std::size_t skipped = 0) {
  INFO("form: " << name_of(form));
  const Executor e = specialising_executor(form);
  const std::vector<T> in = random_vector<T>(volume(extents), 1, T{0}, T{100});
  Buffer<T> whole(e, skipped + in.size());
  const View<T> x = whole.slice(skipped, in.size());
  x = in;
  return check_both_programs(e, stencil_on_host(in, extents, edge, f), [&] {
    Buffer<T> out(e, std::vector<T>(in.size(), T{1}));
    out = x | std::apply([](auto... sizes) { return views::reshape(sizes...); }, extents) |
          views::stencil(edge, f);
    return out.to_vector();
  });
}

// Whether the test's executors of the GPU form really have it.
bool has_gpu_form() { return traits_for(Form::gpu).gpu; }

constexpr auto cross_of_five = [](auto at) {
  return at(-1, 0) + 2 * at(1, 0) + 3 * at(0, -1) + 4 * at(0, 2) - at(0, 0);
};

}  // namespace

TEST_CASE("a star in three dimensions takes blocks through the planes", "[races]") {
  const auto star = [](auto at) {
    auto total = at(0, 0, 0);
    for (int d = 1; d <= (simulated() ? 1 : 2); ++d) {
      total += (0.1F / d) * (at(-d, 0, 0) + at(d, 0, 0) - at(0, -d, 0) + at(0, d, 0) +
                             at(0, 0, -d) - at(0, 0, d));
    }
    return total;
  };
  const Place<3> extents = simulated() ? Place<3>{18, 18, 64} : Place<3>{70, 61, 120};
  const std::string source = check_stencil<float>(Form::gpu, extents, edge::constant(0), star);
  if (has_gpu_form() && !simulated()) {
    CHECK_THAT(source, says("#define THROUGH_PLANES 1") && says("#define DEPTH 4") &&
                           says("#define KILN_PACK 4"));
  }
}

TEST_CASE("offsets from a loop need no test inside, and their neighbours are reused") {
  const auto box = [](auto at) {
    Var<int> total = 0;
    loop(-2, 3,
         [&](auto dy) { loop(2, -2, -1, [&](auto dx) { total += (dy + 3 * dx) * at(dy, dx); }); });
    return total;
  };
  const std::string wide = check_stencil<int>(Form::gpu, Place<2>{150, 248}, edge::wrap, box);
  if (has_gpu_form()) CHECK_THAT(wide, says("#define DEPTH 4") && says("#define KILN_PACK 4"));
  CHECK_THAT(check_stencil<int>(Form::cpu_widened, Place<2>{9, 70}, edge::clamp, box),
             says("#define EDGES 1"));
}

TEST_CASE("a long filter in a host loop is rolled up, and is right on a row of any length",
          "[order]") {
  const auto filter = [](auto at) {
    auto total = at(0);
    for (int k = 1; k < 90; ++k) total = (k * k % 7) * 0.25F * at(k - 30) + total;
    return total;
  };
  check_stencil<float>(Form::gpu, Place<1>{5002}, edge::clamp, filter);
  const bool flushes = kiln::detail::traits_of(kiln::default_executor()).flushes_subnormals;
  CHECK_THAT(check_stencil<float>(Form::cpu_widened, Place<1>{333}, edge::wrap, filter),
             says(flushes ? "kiln_spill" : "kiln_table"));
}

TEST_CASE("blocks are right for bytes, odd widths and unaligned slices", "[races]") {
  check_stencil<std::uint8_t>(Form::gpu, Place<2>{simulated() ? 24 : 140, 256}, edge::clamp,
                              cross_of_five);
  if (simulated()) return;
  check_stencil<int>(Form::gpu, Place<2>{91, 123}, edge::constant(0), cross_of_five);
  check_stencil<int>(Form::gpu_group_64, Place<2>{90, 128}, edge::wrap, cross_of_five, 1);
}

TEST_CASE("a user's own edge tests are dropped inside a grid", "[races]") {
  const std::int64_t w = 128;
  const std::int64_t h = simulated() ? 35 : 75;
  const std::vector<int> in = random_vector<int>(w * h, 1, 0, 100);
  const auto step = [&](auto y, auto x, const auto& from, auto&& to) {
    if (x == 0) return;
    to[y * w + x] =
        to[y * w + x] + from[(y + h - 1) % h * w + x] - from[y * w + kiln::min(x + 2, w - 1)];
  };
  std::vector<int> expected = in;
  for (std::int64_t i = 0; i < w * h; ++i) step(i / w, i % w, in, expected);

  const Executor e = specialising_executor(Form::gpu);
  const Buffer<int> from(e, in);
  const std::string launched = check_both_programs(e, expected, [&] {
    Buffer<int> to(e, in);
    launch(Grid{w, h}, [&](auto item) { step(item.global_id(1), item.global_id(0), from, to); });
    return to.to_vector();
  });
  const std::string walked = check_both_programs(e, expected, [&] {
    Buffer<int> to(e, in);
    for_each(views::indices(h, w), [&](auto y, auto x) { step(y, x, from, to); });
    return to.to_vector();
  });
  if (!has_gpu_form()) return;
  CHECK_THAT(launched, says("#define MARGIN_X 2") && says("#define MARGIN_Y 1") &&
                           says("#define KILN_PACK 4"));
  CHECK_THAT(walked, says("#define INSIDE 1") && says("#define KILN_PACK 4"));
}

TEST_CASE("a light gather takes several elements for each item, and a heavy body one", "[races]") {
  const std::int64_t n = 4099;
  const std::vector<int> in = random_vector<int>(n, 1, 0, 100);
  std::vector<int> expected(n);
  for (std::int64_t i = 0; i < n; ++i) expected[i] = in[i * 7 % n];
  const Executor e = specialising_executor(Form::gpu);
  const Buffer<int> x(e, in);
  const std::string light = check_both_programs(e, expected, [&] {
    Buffer<int> out(e, n);
    launch(Grid{n}, [&](auto item) { out[item.global_id(0)] = x[item.global_id(0) * 7 % n]; });
    return out.to_vector();
  });
  if (!has_gpu_form() || simulated()) return;
  CHECK_THAT(light, says("#define DEPTH 4"));
  set_specialising(e, detail::Specialise::off);
  CHECK_THAT(source_of([&] {
               x.clone() = x | views::transform([](auto v) {
                             for (int k = 0; k < 100; ++k) v = (v ^ k) + 1;
                             return v;
                           });
             }),
             says("#define KILN_PACK 1"));
}

TEST_CASE("buffers that overlap are not held in registers") {
  const std::int64_t n = 8192;
  const Executor e = specialising_executor(Form::gpu);
  check_both_programs(e, std::vector<int>(n, 12), [&] {
    Buffer<int> x(e, std::vector<int>(n + 4, 1));
    const View<int> first = x.slice(0, n);
    launch(Grid{n}, [&](auto item) {
      const auto i = item.global_id(0);
      x[i] += 2;
      first[i] *= 3;
      x[i] += 3;
    });
    return first.to_vector();
  });
}

TEST_CASE("a private array is widened where all elements go through it alike", "[races]") {
  const auto pascal = [](auto v) {
    PrivateArray<int> row(6, 1);
    loop(0, v % 5, [&] {
      loop(1, 6, [&](auto k) {
        if (v % 3 != k) row[k] = row[k] + row[k - 1];
      });
    });
    return row[5] + 0;
  };
  const std::vector<int> in = random_vector<int>(53, 1, 0, 100);
  const std::string source =
      source_of([&] { check_against_host(executor(Form::cpu_widened), in, pascal); });
  CHECK(occurrences(source, "Not widened") == 0);
}
