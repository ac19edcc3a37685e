// Random lambdas give the same bits on the host and on a device.
#include <algorithm>

#include "runtime/exec/program.hpp"
#include "tests/dsl/random_lambda.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

constexpr std::size_t lambdas_per_kernel = 10;

// Runs a batch of lambdas as one kernel, since a driver spends much of a build on its fixed costs.
// Returns whether it was widened.
bool check_batch(const Executor& e, std::uint64_t batch, bool specialised = false) {
  const std::size_t n = sized(33, 9) + 2 * batch;
  const std::size_t offset = batch % 4;
  const auto inputs = random_vector<std::uint64_t>(offset + n, batch);
  const std::vector<int> table = random_vector<int>(RandomLambda::table_size, batch);
  const auto lambda = [&](std::size_t k) {
    return RandomLambda{batch * lambdas_per_kernel + k, batch % 5 == 4};
  };
  std::vector<std::uint64_t> expected(inputs.size() * lambdas_per_kernel);
  for (std::size_t i = offset; i < inputs.size(); ++i) {
    for (std::size_t k = 0; k < lambdas_per_kernel; ++k) {
      expected[k * inputs.size() + i] = lambda(k)(inputs[i], table);
    }
  }

  const Buffer<std::uint64_t> in(e, inputs);
  const Buffer<int> lookup(e, table);
  Buffer<std::uint64_t> out(e, expected.size());
  // The places are counted from `far`, so that the indices pass through 2^31 or 2^32.
  const std::int64_t far = (std::int64_t{1} << (31 + batch % 2)) - 20;
  const auto kernel = compile([&](auto item, auto first) {
    const auto i = (item.global_id(0) + first) % far;
    for (std::size_t k = 0; k < lambdas_per_kernel; ++k) {
      out[i + static_cast<std::int64_t>(k * inputs.size())] = lambda(k)(in[i], lookup);
    }
  });
  bool widened = false;
  // Pieces of three elements are shorter than a pack, so the same program runs them as scalars. A
  // specialised one is first built for the whole, and then meets values that it did not assume.
  using enum detail::Specialise;
  for (const auto& [when, piece] :
       {std::pair{off, n}, {off, 3}, {always, n}, {always, n / 2 + 1}}) {
    if (when == always && !specialised) break;
    set_specialising(e, when);
    out = std::vector<std::uint64_t>(out.size());
    for (std::size_t done = 0; done < n; done += piece) {
      const std::string source = source_of([&, size = std::min(piece, n - done)] {
        kernel(Grid{size}, far + static_cast<std::int64_t>(offset + done));
      });
      widened = occurrences(source, "KILN_LANES") != 0;
    }
    set_specialising(e, hot);
    const std::vector<std::uint64_t> found = out.to_vector();
    const auto wrong = std::ranges::mismatch(expected, found).in1 - expected.begin();
    INFO((when == always ? "specialised" : "general")
         << ", in pieces of " << piece << ", from seed " << lambda(wrong / inputs.size()).seed);
    CHECK(wrong == std::ssize(expected));
  }
  return widened;
}

// Four lanes build several times faster than sixteen. Returns how many batches were widened.
int check_in_four_lanes(std::uint64_t first, std::uint64_t last) {
  detail::DeviceTraits traits = traits_for(Form::cpu_widened);
  traits.lanes = 4;
  const Executor narrow = detail::make_executor(default_device(), traits);
  int widened = 0;
  for (std::uint64_t batch = first; batch < last; ++batch) {
    widened += check_batch(narrow, batch, batch % 5 == 1) ? 1 : 0;
  }
  return widened;
}

}  // namespace

TEST_CASE("50 random lambdas agree with the host, widened and scalar, and some specialised") {
  if (!has_doubles()) return;
  CHECK(check_batch(executor(Form::cpu_widened), 0));
  CHECK(check_in_four_lanes(1, 5) >= 3);
}

TEST_CASE("150 more random lambdas agree with the host, widened and scalar", "[slow]") {
  if (!has_doubles()) return;
  CHECK(check_in_four_lanes(5, 20) >= 12);
}

TEST_CASE("random lambdas agree with the host in the GPU's form", "[races]") {
  if (!has_doubles()) return;
  for (const std::uint64_t batch : {20, 24}) check_batch(executor(Form::gpu), batch, batch == 24);
}

TEST_CASE("many more random lambdas agree with the host", "[.large]") {
  if (!has_doubles()) return;
  for (std::uint64_t batch = 25; batch < 45; ++batch) check_batch(default_executor(), batch, true);
}
