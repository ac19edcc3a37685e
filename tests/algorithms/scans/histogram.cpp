// histogram and histogram_even.
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>

#include "support.hpp"

namespace scans {
namespace {

void check_histogram(Executor& e, const std::vector<int>& indices, int bins) {
  CAPTURE(indices.size(), bins);
  std::vector<std::uint32_t> expected(bins);
  for (const int index : indices) {
    if (index >= 0 && index < bins) ++expected[index];
  }
  Buffer<std::uint32_t> counts(e, expected.size(), 99);
  kiln::histogram(Buffer<int>(e, indices), counts);
  CHECK_HOLDS(counts, expected);
}

/// Checks random samples, and those on either side of each edge, against exact arithmetic.
template <class T>
void check_even_integers(Executor& e, T low, T high, int bins) {
  using Exact = boost::multiprecision::int128_t;
  CAPTURE(low, high, bins);
  const Exact range = Exact{high} - low;
  auto samples = random_vector<T>(10'001, 2);
  for (int bin = 0; bin <= bins; ++bin) {
    const auto edge = static_cast<T>(low + range * bin / bins);
    samples.insert(samples.end(), {edge, edge < high ? static_cast<T>(edge + 1) : edge});
  }
  std::vector<int> expected(bins);
  for (const T x : samples) {
    if (x >= low && x < high) ++expected[static_cast<int>((Exact{x} - low) * bins / range)];
  }
  Buffer<int> counts(e, expected.size());
  kiln::histogram_even(Buffer<T>(e, samples), counts, low, high);
  CHECK_HOLDS(counts, expected);
}

}  // namespace

TEST_CASE("histogram overwrites the counts and ignores indices out of range", "[races]") {
  kiln::test::for_each_form([](Executor& e) {
    for (const std::size_t n : sizes(e)) check_histogram(e, random_vector<int>(n, n, -9, 110), 100);
    check_histogram(e, std::vector(many(), 3), 100);
  });
}

TEST_CASE("histogram takes no bin, one, and more than local memory holds", "[races]") {
  in_main_forms([](Executor& e) {
    for (const int bins : {0, 1, 20'001}) {
      check_histogram(e, random_vector<int>(many(), 1, -1, bins), bins);
      check_histogram(e, std::vector(many(), 0), bins);
    }
  });
}

TEST_CASE("histogram counts a slice of bytes into a slice") {
  in_main_forms([](Executor& e) {
    const auto bytes = random_vector<std::uint8_t>(many(), 3);
    std::vector<std::int64_t> expected(258);
    for (std::size_t i = 1; i < bytes.size(); ++i) ++expected[1 + bytes[i]];
    expected.front() = expected.back() = -1;
    Buffer<std::int64_t> counts(e, expected.size(), -1);
    kiln::histogram(Buffer<std::uint8_t>(e, bytes).slice(1, bytes.size() - 1),
                    counts.slice(1, 256));
    CHECK_HOLDS(counts, expected);
  });
}

TEST_CASE("histogram_even places integers exactly, whatever the range") {
  using Int = std::numeric_limits<int>;
  using Long = std::numeric_limits<std::int64_t>;
  in_main_forms([](Executor& e) {
    check_even_integers(e, -5, 12, 7);
    check_even_integers(e, 0, 10, 33);
    check_even_integers(e, std::int8_t{-100}, std::int8_t{90}, 7);
    check_even_integers(e, Int::min(), Int::max(), 97);
    check_even_integers(e, Long::min(), Long::max(), 97);
    check_even_integers(e, std::int64_t{-7}, Long::max() / 3, 100);
  });
}

TEST_CASE("histogram_even takes a bound beyond the samples' type") {
  Buffer<int> counts(2);
  kiln::histogram_even(Buffer<std::uint8_t>{0, 127, 128, 255, 255}, counts, 0, 256);
  CHECK(counts.to_vector() == std::vector{2, 3});
  kiln::histogram_even(Buffer<std::uint32_t>{0, 1, 2, 4'294'967'295U}, counts, -2, 2);
  CHECK(counts.to_vector() == std::vector{0, 2});
}

TEST_CASE("histogram_even counts floats from low up to high, and no NaN") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  in_main_forms([](Executor& e) {
    const std::vector<float> samples = {
        -1, -0.5f, -0.0f, 0.49f, std::nextafter(1.0f, 0.0f), 1, -1.01f, infinity, std::nanf("")};
    Buffer<int> counts(e, 4);
    kiln::histogram_even(Buffer<float>(e, samples), counts, -1, 1);
    CHECK(counts.to_vector() == std::vector{1, 1, 2, 1});
  });
}

TEST_CASE("histogram_even refuses bounds that enclose nothing, or too much") {
  Buffer<int> counts(4, 7);
  Buffer<float> floats{1, 2};
  CHECK_ERROR(kiln::histogram_even(counts, counts, 3, 3), UsageError, says("low < high"));
  CHECK_ERROR(kiln::histogram_even(floats, counts, 0, std::nanf("")), UsageError,
              says("low < high"));
  CHECK_ERROR(kiln::histogram_even(floats, counts, -3e38f, 3e38f), UsageError, says("finite"));
  CHECK(counts.to_vector() == std::vector(4, 7));
}

TEST_CASE("A bin may count more than 2^32 samples", "[.large]") {
  NEED_HUGE_DEVICE();
  Buffer<std::uint8_t> samples(huge, 1);
  samples.set(huge - 1, 2);
  Buffer<std::uint64_t> counts(3);
  kiln::histogram(samples, counts);
  CHECK(counts.to_vector() == std::vector<std::uint64_t>{0, huge - 1, 1});
}

}  // namespace scans

TEMPLATE_TEST_CASE("a sample next to an edge falls on its own side", "[folds]", float, double) {
  if (!kiln::test::computes<TestType>()) return;
  using T = TestType;
  const auto count = [](const std::vector<T>& samples, std::size_t bins, T low, T high) {
    kiln::Buffer<unsigned> counts(bins);
    kiln::histogram_even(kiln::Buffer(samples), counts, low, high);
    return counts.to_vector();
  };
  CHECK(count({41}, 2, 0, 82) == std::vector{0U, 1U});
  const T most = std::numeric_limits<T>::max() / 2;
  CHECK(count({-1, 0, 1, most / 2}, 4, -most, most) == std::vector{0U, 1U, 2U, 1U});
  // With whole bounds, a fused product tells exactly which side of an edge a number lies on.
  for (const auto& [bins, low, high] : {std::array{49, 0, 49}, std::array{1000, -3, 8},
                                        std::array{7, 1000, 1001}, std::array{256, 0, 1}}) {
    std::vector<T> samples;
    for (int k = 0; k < bins; ++k) {
      const auto least_in = [&, n = bins, a = low, b = high](int bin) {
        const T sum = static_cast<T>(a * (n - bin) + b * bin);
        const T edge = sum / static_cast<T>(n);
        return std::fma(edge, static_cast<T>(n), -sum) < 0 ? std::nextafter(edge, most) : edge;
      };
      samples.insert(samples.end(), {least_in(k), std::nextafter(least_in(k + 1), -most)});
    }
    INFO(bins << " bins from " << low);
    CHECK(count(samples, bins, T(low), T(high)) == std::vector<unsigned>(bins, 2));
  }
}

TEST_CASE("integers that a float cannot hold keep their side of a real edge", "[folds]") {
  if (!kiln::test::has_doubles()) return;
  kiln::Buffer<unsigned> counts(2);
  kiln::histogram_even(kiln::Buffer<int>{(1 << 29) - 1, 1 << 29, (1 << 30) - 1}, counts, 0.0F,
                       0x1p30F);
  CHECK(counts.to_vector() == std::vector{1U, 2U});
}
