// segmented_reduce.
#include "tests/algorithms/scans/support.hpp"

namespace scans {

TEST_CASE("segmented_reduce folds short, long and empty segments in order", "[races]") {
  kiln::test::for_each_form({Form::cpu_widened, Form::gpu, Form::gpu_group_1}, [](Executor& e) {
    const int n = static_cast<int>(sized(1'100'001, 5000));
    const auto maps = random_maps(n, 1);
    const Buffer<Affine> values(e, maps);
    for (const int segments : {0, 1, 3, n / 100, n / 3}) {
      CAPTURE(segments);
      // All but the last segment crowd into the first half, and both ends belong to none.
      auto offsets = random_vector<int>(segments + 1, segments, 3, n / 2);
      std::sort(offsets.begin(), offsets.end());
      offsets.back() = n - 2;
      std::vector<Affine> expected(segments);
      for (int s = 0; s < segments; ++s) {
        expected[s] = std::accumulate(maps.begin() + offsets[s], maps.begin() + offsets[s + 1],
                                      Affine{3, 5}, compose);
      }
      Buffer<Affine> out(e, expected.size());
      kiln::segmented_reduce(values, Buffer<int>(e, offsets), out, Affine{3, 5}, compose);
      CHECK_HOLDS(out, expected);
    }
  });
}

TEST_CASE("segmented_reduce sums by default, and refuses bad offsets before it writes") {
  Buffer<int> values{9, 1, 2, 3, 4}, out(3, -1);
  const auto reduce = [&](const std::vector<int>& offsets) {
    kiln::segmented_reduce(values.slice(1, 4), Buffer<int>(offsets), out);
  };
  CHECK_ERROR(reduce({0, 3, 2, 4}), UsageError, says("offset 2"));
  CHECK_ERROR(reduce({0, 1, 2, 5}), UsageError, says("offset 3") && says("4 values"));
  CHECK_ERROR(reduce({-1, 1, 2, 4}), UsageError, says("offset 0"));
  CHECK_ERROR(reduce({0, 1, 4}), UsageError, says("3 offsets") && says("one more"));
  CHECK(out.to_vector() == std::vector{-1, -1, -1});
  reduce({0, 1, 1, 4});
  CHECK(out.to_vector() == std::vector{1, 0, 9});

  // The form that does not wait stays within the values, whatever the offsets.
  kiln::async::segmented_reduce(values.slice(1, 4), Buffer<int>{-7, 2, 1, 1 << 30}, out);
  CHECK(out.to_vector() == std::vector{3, 0, 9});
}

TEST_CASE("segmented_reduce sums middling segments, with and without a long one among them") {
  const int n = 200'003;
  const auto host = random_vector<int>(n, 2, -99, 99);
  in_main_forms([&](Executor& e) {
    const Buffer<int> values(e, host);
    for (const int crowded : {n, n / 2}) {
      CAPTURE(crowded);
      auto offsets = random_vector<int>(2001, 3, 0, crowded);
      std::sort(offsets.begin(), offsets.end());
      offsets.back() = n;
      std::vector<int> expected(offsets.size() - 1);
      for (std::size_t s = 0; s < expected.size(); ++s) {
        expected[s] = std::accumulate(host.begin() + offsets[s], host.begin() + offsets[s + 1], 5);
      }
      Buffer<int> out(e, expected.size(), -1);
      kiln::segmented_reduce(values, Buffer<int>(e, offsets), out, 5);
      CHECK_HOLDS(out, expected);
    }
  });
}

TEST_CASE("segmented_reduce writes nothing if any of many offsets is bad") {
  const int segments = 700, length = 40;
  std::vector<int> good(segments + 1);
  for (int s = 0; s <= segments; ++s) good[s] = s * length;
  const auto check = [&](Executor& e) {
    const Buffer<int> values(e, good.back(), 1);
    Buffer<int> out(e, segments, -1);
    for (const int bad : {0, 31, 32, 44, segments / 2, segments}) {
      CAPTURE(bad);
      auto offsets = good;
      offsets[bad] = -5;
      CHECK_ERROR(kiln::segmented_reduce(values, Buffer<int>(e, offsets), out), UsageError,
                  says("offset " + std::to_string(bad) + " "));
      CHECK_HOLDS(out, std::vector(segments, -1));
    }
    const Buffer<int> offsets(e, good);
    const std::size_t launches = e.stats().launches;
    kiln::segmented_reduce(values, offsets, out);
    CHECK(e.stats().launches - launches == (kiln::detail::traits_of(e).mailbox ? 1 : 3));
    CHECK_HOLDS(out, std::vector(segments, length));
  };
  // Without a single pass, groups do not wait for those that check the offsets.
  check(small_gpu(false));
  in_main_forms(check);
}

TEST_CASE("A segment may be longer than 2^32 elements", "[.large]") {
  NEED_HUGE_DEVICE();
  Buffer<std::uint8_t> values(huge, 1);
  Buffer<std::size_t> offsets(std::vector<std::size_t>{1, huge - 5, huge}), out(2);
  kiln::segmented_reduce(values, offsets, out, std::size_t{0});
  CHECK(out.to_vector() == std::vector<std::size_t>{huge - 6, 5});
}

}  // namespace scans
