// Sorts in the standard orders, which the radix sorts serve.
#include <bit>
#include <cmath>
#include <limits>

#include "engine/tuning.hpp"
#include "support.hpp"

namespace sorts {
namespace {

template <class T, class Less = std::less<>>
void check_sort(Executor& e, const std::vector<T>& host, Less less = {}) {
  INFO(host.size() << " keys of " << sizeof(T) << " bytes");
  Buffer<T> keys(e, host);
  kiln::sort(keys, less);
  CHECK_BYTES(keys, sorted(host, less));
}

// Sorts all but the first three and the last two, which must stay.
template <class T, class Less = std::less<>>
void check_odd_slice(Executor& e, std::vector<T> host, Less less = {}) {
  Buffer<T> keys(e, host);
  kiln::stable_sort(keys.slice(3, host.size() - 5), less);
  std::stable_sort(host.data() + 3, host.data() + host.size() - 2, less);
  CHECK_BYTES(keys, host);
}

template <class T, class Less>
auto nans_last(Less less) {
  return [less](T a, T b) { return std::isnan(b) ? !std::isnan(a) : less(a, b); };
}

TEST_CASE("sort equals the standard's at every size, in every form", "[races]") {
  in_every_form([](Executor& e) {
    for (const std::size_t n : sizes_for(e, 4)) check_sort(e, random_vector<Word>(n, n));
    if (!kiln::test::simulated()) check_odd_slice(e, random_vector<Word>(many(), 1));
  });
}

TEST_CASE("sort takes keys of any distribution") {
  const auto bits = random_vector<Word>(many(), 2);
  const auto other = random_vector<Word>(many(), 3);
  Word (*const patterns[])(Word i, Word a, Word b) = {
      [](Word, Word, Word) { return 7U; },
      [](Word i, Word, Word) { return i; },
      [](Word i, Word, Word) { return ~i; },
      [](Word i, Word, Word) { return i == 75'001 ? 0 : i; },
      [](Word i, Word, Word) { return i / 1000 * 0x9e3779b1; },
      [](Word, Word a, Word) { return a & 0xff00; },  // One pass, three, and two with a gap.
      [](Word, Word a, Word) { return a >> 8; },
      [](Word, Word a, Word) { return a & 0xff0000ff; },
      [](Word, Word a, Word b) { return a & b & (a >> 7) & (b << 9); },
      [](Word, Word a, Word b) { return a >> b % 32; },
      [](Word, Word a, Word b) { return b % 50 == 0 ? a : 1'000'000 + a % 5000; },
      [](Word, Word a, Word b) { return b % 10 == 0 ? a : 12345; }};
  in_every_form([&](Executor& e) {
    for (const auto& pattern : patterns) {
      INFO("pattern " << &pattern - patterns);
      std::vector<Word> host(many());
      for (Word i = 0; i < host.size(); ++i) host[i] = pattern(i, bits[i], other[i]);
      check_sort(e, host);
    }
  });
}

TEST_CASE("sort counts bytes", "[races]") {
  on_cpu_and_gpu([](Executor& e) {
    for (const std::size_t n : {std::size_t{100}, many()}) {
      check_odd_slice(e, random_vector<std::int8_t>(n, n), std::greater<>{});
    }
    check_odd_slice(e, random_vector<std::int8_t>(many(), 1, 3, 4), std::greater<>{});
  });
}

TEST_CASE("sort takes integers of two and eight bytes") {
  on_cpu_and_gpu([](Executor& e) {
    check_odd_slice(e, random_vector<std::int16_t>(many(), 1));
    auto wide = random_vector<std::int64_t>(many(), 2);
    check_odd_slice(e, wide, std::ranges::greater{});
    // Clusters within clusters, which a CPU sorts level by level.
    for (std::int64_t& key : wide) key &= static_cast<std::int64_t>(0x8010'0200'4008'013f);
    check_sort(e, wide, std::ranges::greater{});
  });
}

TEST_CASE("NaNs sort last, and the zeros keep their order and sign") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Buffer<float> few = {0.77f, 0.0f, nan, 0.5f, -nan};
  kiln::sort(few);
  CHECK_BYTES(few, {0.0f, 0.5f, 0.77f, nan, -nan});
  // Also on a device whose comparisons take subnormals as zero.
  Buffer<float> tiny = {2e-42f, 0.0f, -1e-42f, 1e-42f};
  kiln::sort(tiny);
  CHECK_BYTES(tiny, {-1e-42f, 0.0f, 1e-42f, 2e-42f});
  Buffer<float> zeros = {0.0f, -0.0f, 0.0f, -0.0f};
  kiln::sort(zeros);
  CHECK_BYTES(zeros, {0.0f, -0.0f, 0.0f, -0.0f});

  const float odd[] = {nan, -nan, 0.0f, -0.0f, infinity, -infinity, 1e-42f, -1e-42f};
  const auto plain = random_vector<float>(many(), 1);
  auto mixed = plain;
  for (std::size_t i = 0; i < mixed.size(); i += 5) {
    mixed[i] = odd[std::bit_cast<Word>(plain[i]) / 256 % 8];
  }
  on_cpu_and_gpu([&](Executor& e) {
    check_sort(e, plain);
    Buffer<float> keys(e, mixed);
    kiln::sort(keys);
    CHECK_BYTES(keys, sorted(mixed, nans_last<float>(std::less<>{})));
  });

  if (kiln::test::has_doubles()) {
    const std::vector<double> wide(mixed.begin(), mixed.end());
    Buffer<double> falling(wide);
    kiln::sort(falling, std::greater<double>{});
    CHECK_BYTES(falling, sorted(wide, nans_last<double>(std::greater<>{})));
  }

  const std::vector<kiln::half> narrow(mixed.begin(), mixed.end());
  Buffer<kiln::half> halves(narrow);
  kiln::sort(halves);
  CHECK_BYTES(halves, sorted(narrow, nans_last<float>(std::less<>{})));
}

template <class K, class Less = std::less<>>
void check_sort_by_key(Executor& e, const std::vector<K>& host, Less less = {}) {
  const std::size_t n = host.size();
  INFO(n << " pairs");
  Buffer<K> keys(e, host);
  auto numbered = places(n + 1);
  Buffer<Word> values(e, numbered);
  kiln::sort_by_key(keys, values.slice(1, n), less);
  std::stable_sort(numbered.data() + 1, numbered.data() + n + 1,
                   [&, at = host.data()](Word a, Word b) { return less(at[a - 1], at[b - 1]); });
  std::vector<K> expected(n);
  for (std::size_t i = 0; i < n; ++i) expected[i] = host[numbered[i + 1] - 1];
  CHECK_BYTES(keys, expected);
  CHECK_BYTES(values, numbered);
}

TEST_CASE("sort_by_key is stable", "[races]") {
  on_cpu_and_gpu([](Executor& e) {
    for (const std::size_t n : sizes_for(e, 4, 4)) {
      check_sort_by_key(e, random_vector<int>(n, n, -300, 3000), std::greater<>{});
    }
    Buffer<int> keys(e, {1, 2, 1, 2});
    Buffer<Word> values(e, {0, 1, 2, 3});
    kiln::sort_by_key(keys, values, std::greater<>{});
    CHECK_BYTES(values, {1, 3, 0, 2});
  });
}

TEST_CASE("sort_by_key takes keys of one byte") {
  on_cpu_and_gpu([](Executor& e) { check_sort_by_key(e, random_vector<std::uint8_t>(many(), 1)); });
}

TEST_CASE("a projection sorts large structs by one member", "[races]") {
  const auto weights = random_vector<int>(many(), 1, -999, 999);
  std::vector<Record> host(many());
  for (Word i = 0; i < host.size(); ++i)
    host[i] = {-weights[i], 5 * std::int64_t{i}, 2, weights[i] / 4.0f, i};
  on_cpu_and_gpu([&](Executor& e) {
    Buffer<Record> records(e, host);
    kiln::sort(records, {}, &Record::weight);
    CHECK_BYTES(records, sorted(host, [](auto a, auto b) { return a.weight < b.weight; }));
  });
}

TEST_CASE("argsort, and sorts of views") {
  const auto host = random_vector<int>(many(), 1, -500, 500);
  const Buffer<int> keys(host);
  const auto order = sorted(places(many()), [&](Word a, Word b) { return host[a] > host[b]; });
  CHECK_BYTES(kiln::argsort<Word>(keys, std::greater<>{}), order);
  CHECK_BYTES(keys, host);
  CHECK_BYTES(kiln::argsort(keys.slice(0, 0)), std::vector<std::int64_t>());

  Buffer<int> major = {2, -1, 2, -1, 0};
  Buffer<float> minor = {0.5f, 3.0f, -0.5f, 1.0f, 9.0f};
  kiln::sort(kiln::views::zip(major, minor));
  CHECK_BYTES(major, {-1, -1, 0, 2, 2});
  CHECK_BYTES(minor, {1.0f, 3.0f, 9.0f, -0.5f, 0.5f});
  kiln::sort(major | kiln::views::stride(2), std::greater<>{});
  CHECK_BYTES(major, {2, -1, 0, 2, -1});
}

TEST_CASE("a sort takes one copy and at most 15% more") {
  on_cpu_and_gpu([](Executor& form) {
    const Executor e = kiln::detail::make_executor(form.device(), kiln::detail::traits_of(form));
    Buffer<Word> keys(e, random_vector<Word>(1 << 20, 1));
    const std::size_t bytes = e.stats().used_bytes;
    kiln::sort(keys);
    // The look-back takes 1 KiB for each tile, and small groups have short tiles.
    const auto& traits = kiln::detail::traits_of(e);
    const bool short_tiles =
        &form == &looking_back() ||
        (traits.gpu && traits.group_form != kiln::detail::DeviceTraits::GroupForm::ptx);
    CHECK(e.stats().peak_bytes - bytes <= bytes * (short_tiles ? 150 : 115) / 100);
  });
}

TEST_CASE("each choice that kiln-tune may make sorts rightly", "[.large]") {
  const auto host = random_vector<Word>(many(), 1);
  for (const kiln::detail::Knob& knob : kiln::detail::knobs()) {
    if (knob.work != "sort" && knob.work != "merge") continue;
    for (const std::size_t candidate : knob.candidates) {
      INFO(knob.name << " = " << candidate);
      auto traits = kiln::test::traits_for(knob.gpu ? Form::gpu : Form::cpu_scalar);
      traits.tuning[std::string(knob.name)] = candidate;
      Executor e = kiln::detail::make_executor(kiln::default_executor().device(), traits);
      if (knob.work == "sort") {
        check_sort(e, host);
      } else {
        check_sort(e, host, [](auto a, auto b) { return a < b; });
      }
    }
  }
}

TEST_CASE("a sort refuses bad arguments before it writes") {
  Buffer<int> keys = {3, 1, 2, 0};
  Buffer<int> values = {1, 2, 3};
  CHECK_ERROR(kiln::sort_by_key(keys, values), UsageError, says("4") && says("3"));
  CHECK_ERROR(kiln::sort_by_key(keys.slice(0, 3), keys.slice(1, 3)), UsageError, says("overlap"));
  Buffer<int> elsewhere(looking_back(), 4);
  CHECK_ERROR(kiln::sort_by_key(keys, elsewhere), UsageError, says("two executors"));
  CHECK_ERROR(kiln::argsort<std::int8_t>(Buffer<int>(129)), UsageError, says("129") && says("127"));
  CHECK_BYTES(keys, {3, 1, 2, 0});
}

}  // namespace
}  // namespace sorts
