// Atomic updates that are combined in a group give what they would one by one.
#include "tests/engine/specialise/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

struct Span2 {
  float low;
  float other;
};
KILN_STRUCT(Span2, low, other);

bool is_combined(const std::string& source) { return occurrences(source, "KilnTally") != 0; }

template <class Sum>
void check_commuting_atomics() {
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    const std::size_t n = sized(300007, 601);
    for (const int places : {1, 37, 3000, 200000}) {
      if (simulated() && places > 37) continue;
      // Half of the updates go to a few places.
      std::vector<int> keys = random_vector<int>(n, places, 0, places - 1);
      for (std::size_t i = 0; i < n; i += 2) keys[i] %= 5;
      const std::vector<int> values = random_vector<int>(n, 2, -1000, 1000);
      std::vector<Sum> sums(places + 1, 7);
      std::vector<float> counts(places);
      std::vector<int> most(places, INT32_MIN);
      std::vector<unsigned> bits(places, 5);
      std::vector<Span2> spans(places, {0.5F, 2});
      const Buffer<int> on_keys(e, keys);
      const Buffer<int> on_values(e, values);
      Buffer<Sum> on_sums(e, sums);
      Buffer<float> on_counts(e, counts);
      Buffer<int> on_most(e, most);
      Buffer<unsigned> on_bits(e, bits);
      Buffer<Span2> on_spans(e, spans);
      const View<Sum> shifted = on_sums.slice(1, places);
      const std::string source = source_of([&] {
        for_each(views::zip(on_keys, on_values), [&](auto key, auto value) {
          atomic_add(shifted[key], value);
          if (value > 0) atomic_sub(shifted[key], 3);
          atomic_add(on_counts[key], 1);
          atomic_max(on_most[key], value);
          atomic_xor(on_bits[key], value);
          atomic_min(on_spans[key].other, value);
        });
      });
      for (std::size_t i = 0; i < n; ++i) {
        sums[keys[i] + 1] += values[i] - (values[i] > 0 ? 3 : 0);
        counts[keys[i]] += 1;
        most[keys[i]] = std::max(most[keys[i]], values[i]);
        bits[keys[i]] ^= values[i];
        spans[keys[i]].other = std::min<float>(spans[keys[i]].other, values[i]);
      }
      CAPTURE(places);
      CHECK(is_combined(source));
      CHECK((on_sums.to_vector() == sums));
      CHECK((on_counts.to_vector() == counts));
      CHECK((on_most.to_vector() == most));
      CHECK((on_bits.to_vector() == bits));
      CHECK(std::ranges::equal(on_spans.to_vector(), spans, same_bits<Span2>));
    }
  });
}

}  // namespace

TEST_CASE("each commuting atomic is combined, for one place to more than a group can hold",
          "[races]") {
  if (detail::traits_of(default_executor()).int64_atomics)
    return check_commuting_atomics<std::int64_t>();
  report_skip("the device has no 8-byte atomics, so the sums have 4 bytes");
  check_commuting_atomics<std::int32_t>();
}

TEST_CASE("atomics are combined in grids and shapes too", "[races]") {
  for_each_form({Form::cpu_widened, Form::gpu}, [](const Executor& e) {
    Buffer<int> counts(e, std::vector<int>(3));
    const auto count = [&](auto y, auto x) { atomic_add(counts[(x + y) % 3], 1); };
    CHECK(is_combined(source_of([&] {
      launch(Grid{99, 7}, [&](auto item) { count(item.global_id(1), item.global_id(0)); });
    })));
    CHECK(is_combined(source_of([&] { for_each(views::indices(7, 99), count); })));
    CHECK(counts.to_vector() == std::vector{462, 462, 462});
  });
}

TEST_CASE("atomics on buffers that overlap go one by one") {
  Buffer<int> counts = {0, 0};
  const View<int> second = counts.slice(1, 1);
  CHECK(!is_combined(source_of([&] {
    for_each(views::iota(0, 100), [&](auto) {
      atomic_add(counts[1], 1);
      atomic_max(second[0], 0);
    });
  })));
  CHECK(counts.get(1) == 100);
}
