// Fourier transforms against direct sums on the host.
#include <kiln/fft.hpp>

#include <clocale>
#include <numbers>

#include <kiln/kiln.hpp>

#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"
#include "tests/support/temp_folder.hpp"

namespace {

using namespace kiln;
using namespace kiln::test;
using Exact = std::vector<std::complex<double>>;
using Complex = std::complex<float>;
using Shape = std::array<std::size_t, 3>;

constexpr int all_axes = -1;

template <class T>
std::vector<std::complex<T>> noise(std::size_t n, std::uint64_t seed) {
  const std::vector<T> parts = random_vector<T>(2 * n, seed);
  std::vector<std::complex<T>> numbers;
  for (std::size_t i = 0; i < n; ++i) numbers.emplace_back(parts[2 * i], parts[2 * i + 1]);
  return numbers;
}

Exact roots_of_unity(std::size_t n) {
  Exact roots;
  for (std::size_t k = 0; k < n; ++k)
    roots.push_back(std::polar(1.0, -2 * std::numbers::pi * (double(k) / double(n))));
  return roots;
}

template <class T>
Exact direct_sums(const std::vector<T>& given, Shape shape, int axis) {
  Exact x(given.begin(), given.end());
  for (std::size_t d = 3, inner = 1; d-- > 0; inner *= shape[d]) {
    if (axis != all_axes && std::cmp_not_equal(axis, d)) continue;
    const std::size_t n = shape[d];
    const Exact roots = roots_of_unity(n);
    Exact sums(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t k = i / inner % n;
      for (std::size_t j = 0; j < n; ++j) sums[i] += x[i + (j - k) * inner] * roots[j * k % n];
    }
    x = sums;
  }
  return x;
}

template <class A, class B>
double relative_error(const std::vector<A>& found, const std::vector<B>& wanted) {
  REQUIRE(found.size() == wanted.size());
  double error = 0, size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error += std::norm(std::complex<double>(found[i]) - std::complex<double>(wanted[i]));
    size += std::norm(std::complex<double>(wanted[i]));
  }
  return std::sqrt(error / size);
}

template <class T>
constexpr double tolerance = sizeof(T) == sizeof(float) ? 5e-6 : 1e-13;

auto shaped(Shape shape) { return views::reshape(shape[0], shape[1], shape[2]); }

void run(const auto& transform, const auto& in, auto&& out, int axis) {
  axis == all_axes ? transform(in, out) : transform(in, out, Axis{axis});
}

template <class T>
void check_complex(Shape shape, int axis = all_axes) {
  INFO(shape[0] << " x " << shape[1] << " x " << shape[2] << ", axis " << axis);
  const auto x = noise<T>(shape[0] * shape[1] * shape[2], 1);
  const Buffer<std::complex<T>> in(x);
  Buffer<std::complex<T>> out(x.size());
  run(fft, in | shaped(shape), out, axis);
  CHECK(relative_error(out.to_vector(), direct_sums(x, shape, axis)) < tolerance<T>);
  CHECK(in.to_vector() == x);
  run(ifft, out, out | shaped(shape), axis);
  CHECK(relative_error(out.to_vector(), x) < tolerance<T>);
}

template <class T>
void check_real(Shape shape, int axis = all_axes) {
  INFO(shape[0] << " x " << shape[1] << " x " << shape[2] << ", real, axis " << axis);
  const std::vector<T> x = random_vector<T>(shape[0] * shape[1] * shape[2], 2);
  Shape half = shape;
  const std::size_t halved = axis == all_axes ? 2 : axis;
  half[halved] = shape[halved] / 2 + 1;
  const Exact all = direct_sums(x, shape, axis);
  Exact wanted;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Shape at = {i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]};
    if (at[halved] < half[halved]) wanted.push_back(all[i]);
  }
  const Buffer<T> in(x);
  Buffer<std::complex<T>> out(wanted.size());
  Buffer<T> back(x.size());
  run(rfft, in | shaped(shape), out, axis);
  const auto found = out.to_vector();
  CHECK(relative_error(found, wanted) < tolerance<T>);
  run(irfft, out | shaped(half), back, axis);
  CHECK(relative_error(back.to_vector(), x) < tolerance<T>);
  CHECK(out.to_vector() == found);
  CHECK(in.to_vector() == x);
}

// Only some frequencies are summed, and the way back covers the rest.
template <class T>
void check_long(std::size_t lines, std::size_t n, std::size_t inner = 1) {
  INFO(lines << " x " << n << " x " << inner);
  const std::vector<T> x = random_vector<T>(lines * n * inner, 3);
  const Buffer<T> in(x);
  const std::size_t half = n / 2 + 1;
  Buffer<std::complex<T>> all(x.size()), halves(lines * half * inner);
  fft(in | shaped({lines, n, inner}), all, Axis{1});
  rfft(in | shaped({lines, n, inner}), halves, Axis{1});
  const Exact roots = roots_of_unity(n);
  Exact wanted, found;
  for (const std::size_t i : random_vector<std::size_t>(12, 4, 0, halves.size() - 1)) {
    const std::size_t line = i / inner / half, k = i / inner % half;
    std::complex<double> sum;
    for (std::uint64_t j = 0; j < n; ++j)
      sum += double{x[(line * n + j) * inner + i % inner]} * roots[j * k % n];
    wanted.insert(wanted.end(), 2, sum);
    found.insert(found.end(), {halves.get(i), all.get((line * n + k) * inner + i % inner)});
  }
  CHECK(relative_error(found, wanted) < tolerance<T>);
  Buffer<T> back(x.size());
  irfft(halves, back | shaped({lines, n, inner}), Axis{1});
  CHECK(relative_error(back.to_vector(), x) < tolerance<T>);
  ifft(all | shaped({lines, n, inner}), all, Axis{1});
  CHECK(relative_error(all.to_vector(), x) < tolerance<T>);
}

}  // namespace

TEST_CASE("transforms agree with direct sums") {
  check_complex<float>({1, 1, 1});
  check_complex<float>({1, 6, 8});
  check_real<float>({1, 3, 8}, 2);
  check_real<float>({1, 1, 5});
}

TEST_CASE("a transform takes slices, views and an output that overlaps, in order with other work") {
  constexpr std::size_t n = 8;
  const auto x = noise<float>(40 * n, 1);
  const auto sums_from = [&](std::ptrdiff_t first) {
    return direct_sums(std::vector(x.begin() + first, x.begin() + first + n), {1, 1, n}, all_axes);
  };
  for (const auto& [from, to] : {std::pair(0, 3), {3, 0}, {128, 256}, {128, 128}, {0, 128}}) {
    Buffer<Complex> data(x);
    fft(data.slice(from, n), data.slice(to, n));
    CHECK(relative_error(data.slice(to, n).to_vector(), sums_from(from)) < tolerance<float>);
    CHECK(data.get(to + n) == x[to + n]);
  }
  Buffer<Complex> data(x), out(n);
  fuse([&] {
    data *= 4.0f;
    fft(0.5f * data.slice(0, n), out | views::reverse);
    out *= 0.5f;
  });
  CHECK(relative_error((out | views::reverse).to_vector(), sums_from(0)) < tolerance<float>);
}

TEST_CASE("irfft ignores the imaginary parts that no real signal has") {
  Buffer<Complex> spectrum(15, Complex(0, 0));
  for (const std::size_t end : {0, 4, 5, 14}) spectrum.set(end, {0, 7});
  Buffer<float> signal(24);
  irfft(spectrum | views::reshape(3, 5), signal, Axis{1});
  CHECK(signal.to_vector() == std::vector<float>(24));
}

TEST_CASE("value_and_grad follows each transform") {
  // The loss is linear, so its gradient times the input is the loss itself.
  const auto check = [&]<class In, class Out>(const std::vector<In>& input,
                                              const std::vector<Out>& weights, const auto& run) {
    const Buffer<In> x(input);
    const Buffer<Out> w(weights);
    const auto [loss, by_x] = value_and_grad(
        [&] {
          Buffer<Out> y(w.size());
          run(x, y);
          if constexpr (std::same_as<Out, float>)
            return async::sum(y * w);
          else
            return async::sum(kiln::real(y * w));
        },
        x);
    const std::vector<In> slopes = by_x.to_vector();
    double product = 0;
    for (std::size_t k = 0; k < input.size(); ++k)
      product += std::real(slopes[k] * std::conj(input[k]));
    CHECK(product == Approx(loss.get()).epsilon(1e-3));
    CHECK(loss.get() != 0);
  };
  const auto grid = views::reshape(3, 8);
  const auto signal = random_vector<float>(24, 1);
  check(noise<float>(24, 2), noise<float>(24, 3), [&](auto& x, auto& y) { fft(x | grid, y); });
  check(signal, noise<float>(24, 3), [&](auto& x, auto& y) { ifft(x | grid, y, Axis{1}); });
  check(signal, noise<float>(15, 4), [&](auto& x, auto& y) { rfft(x | grid, y); });
  check(noise<float>(15, 5), signal, [&](auto& x, auto& y) { irfft(x, y | grid); });
  // An odd length has no last frequency that is its own opposite.
  check(signal, noise<float>(16, 6), [&](auto& x, auto& y) { rfft(x | grid, y, Axis{0}); });
  check(noise<float>(16, 7), signal, [&](auto& x, auto& y) { irfft(x, y | grid, Axis{0}); });
}

TEST_CASE("transforms are computed again from a checkpoint", "[slow]") {
  constexpr std::size_t n = 1 << 14;
  const Buffer<Complex> start(noise<float>(n, 1));
  // Each step turns the elements and keeps their energy, whose gradient is twice the start.
  const auto [energy, slopes] = value_and_grad(
      [&] {
        Buffer<Complex> u = start.clone();
        for (int step = 0; step < 30; ++step) {
          fft(u, u);
          u *= kiln::polar(1.0F / 128, 0.01F * kiln::norm(u) / float{n});
        }
        return async::sum(kiln::norm(u));
      },
      start);
  CHECK(max_value(kiln::abs(slopes - 2.0F * start)) < 1e-2);
}

TEST_CASE("a transform says what it cannot do, and writes nothing") {
  Buffer<Complex> z(12, Complex(1, 2));
  Buffer<float> x(12, 1.0f);
  CHECK_ERROR(fft(z | views::reshape(3, 4), z | views::reshape(4, 3)), UsageError,
              says("fft") && says("(3, 4) into (4, 3)"));
  CHECK_ERROR(rfft(x, z), UsageError, says("rfft") && says("(12) into (12)") && says("n / 2 + 1"));
  CHECK_ERROR(irfft(z | views::reshape(3, 4), x), UsageError, says("(3, 4) into (12)"));
  CHECK_ERROR(ifft(z, z, Axis{1}), UsageError, says("no axis 1"));
  fft(z.slice(0, 0), z.slice(0, 0));
  CHECK(z.to_vector() == std::vector(12, Complex(1, 2)));

  detail::DeviceTraits traits = traits_for(Form::native);
  traits.fp64 = false;
  traits.local_memory_bytes = 512;
  const Executor small = detail::make_executor(default_executor().device(), traits);
  Buffer<std::complex<double>> doubles(small, 8);
  CHECK_ERROR(fft(doubles, doubles), UnsupportedError, says("fft in double needs cl_khr_fp64"));
  Buffer<Complex> many(small, 1 << 20);
  CHECK_ERROR(fft(many, many), UnsupportedError, says("length 1048576 in float"));
}

TEST_CASE("a transform is planned once, and another executor finds its kernels on disk") {
  const TempFolder folder;
  detail::Settings settings = detail::read_settings();
  settings.cache_dir = folder.path();
  const auto transform_twice = [&] {
    const Executor executor =
        detail::make_executor(default_executor().device(), traits_for(Form::native), settings);
    Buffer<Complex> z(executor, std::vector(4, Complex(1, 0)));
    fft(z, z);
    fft(z, z);
    CHECK(z.to_vector() == std::vector(4, Complex(4, 0)));
    return std::pair(executor.stats().builds, executor.stats().disk_hits);
  };
  CHECK(transform_twice() == std::pair<std::size_t, std::size_t>(1, 0));
  CHECK(transform_twice() == std::pair<std::size_t, std::size_t>(0, 1));
}

TEST_CASE("a locale with a decimal comma changes no kernel", "[slow]") {
  if (std::setlocale(LC_NUMERIC, "de_DE.UTF-8") == nullptr) SKIP("there is no German locale");
  check_complex<float>({1, 1, 15});
  CHECK(std::string(std::localeconv()->decimal_point) == ",");
  std::setlocale(LC_NUMERIC, "C");
}

TEST_CASE("transforms of awkward shapes agree with direct sums", "[slow]") {
  check_complex<float>({3, 10, 7});
  check_complex<float>({1, 5, 97}, 2);
  check_complex<float>({2, 34, 3}, 1);
  check_complex<float>({2, 1, 2});
  check_real<float>({4, 5, 12});
  check_real<float>({1, 6, 9});
  check_real<float>({6, 2, 3}, 0);
  check_real<float>({1, 3, 38}, 2);
  check_real<float>({1, 3, 2});
  check_real<float>({1, 4, 1});
  if (!has_doubles()) return;
  check_complex<double>({1, 19, 20});
  check_real<double>({1, 5, 60});
}

TEST_CASE("long transforms agree with direct sums", "[slow]") {
  check_long<float>(3, 1 << 16);
  check_long<float>(2, 10007);
}

// Each shape takes a driver seconds to build, so these run only when they are asked for.
TEST_CASE("many shapes agree with direct sums", "[.sweep]") {
  const std::vector<Shape> long_ones = {{1, 1 << 22, 1}, {3, 1000000, 1}, {1, 1000003, 1},
                                        {5, 8192, 1},    {7, 4096, 1},    {3, 6000, 1},
                                        {3, 59049, 1},   {3000001, 4, 1}, {70001, 4, 3},
                                        {70001, 64, 1},  {2, 16384, 5},   {2, 5003, 7}};
  for (std::size_t n = 0; n < long_ones.size(); ++n) {
    DYNAMIC_SECTION(n) {
      std::mt19937_64 engine(n);
      const Shape shape = {1 + engine() % 9, 1 + engine() % 70, 2 + engine() % 130};
      const int axis = static_cast<int>(engine() % 4) - 1;
      n % 2 == 0 ? check_complex<float>(shape, axis) : check_real<float>(shape, axis);
      const auto [lines, length, inner] = long_ones[n];
      check_long<float>(lines, length, inner);
      if (n % 3 == 1 && has_doubles()) check_long<double>(lines, length, inner);
    }
  }
}
