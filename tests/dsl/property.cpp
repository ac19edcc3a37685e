// Random lambdas give the same bits on the host and on a device.
#include "tests/dsl/random_lambda.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

constexpr std::size_t lambdas_per_kernel = 12;

// Runs a batch of lambdas as one kernel, since a driver spends most of a build on its fixed costs.
// Returns whether it was widened.
bool check_batch(std::uint64_t batch, std::initializer_list<Form> forms) {
  const std::size_t n = sized(33, 9) + 2 * batch;
  const std::size_t offset = batch % 4;
  const auto inputs = random_vector<std::uint64_t>(offset + n, batch);
  const std::vector<int> table = random_vector<int>(RandomLambda::table_size, batch);
  const auto lambda = [&](std::size_t k) {
    return RandomLambda{batch * lambdas_per_kernel + k, batch % 5 == 4};
  };
  std::vector<std::uint64_t> expected((offset + n) * lambdas_per_kernel);
  for (std::size_t i = offset; i < inputs.size(); ++i) {
    for (std::size_t k = 0; k < lambdas_per_kernel; ++k) {
      expected[k * inputs.size() + i] = lambda(k)(inputs[i], table);
    }
  }

  bool widened = false;
  for_each_form(forms, [&](const Executor& e) {
    const Buffer<std::uint64_t> in(e, inputs);
    const Buffer<int> lookup(e, table);
    Buffer<std::uint64_t> out(e, expected.size(), 0);
    const std::string source = source_of([&] {
      launch(Grid{n}, [&](auto item) {
        const auto i = item.global_id(0);
        for (std::size_t k = 0; k < lambdas_per_kernel; ++k) {
          out.slice(k * inputs.size() + offset, n)[i] = lambda(k)(in.slice(offset, n)[i], lookup);
        }
      });
    });
    widened = widened || occurrences(source, "vstore") != 0;
    const auto wrong = std::ranges::mismatch(expected, out.to_vector()).in1 - expected.begin();
    INFO("the seed of the first wrong lambda: " << lambda(wrong / inputs.size()).seed);
    CHECK(wrong == std::ssize(expected));
  });
  return widened;
}

}  // namespace

TEST_CASE("240 random lambdas agree with the host, widened and scalar") {
  int widened = 0;
  for (std::uint64_t batch = 0; batch < 20; ++batch) {
    widened += check_batch(batch, {Form::cpu_widened, Form::cpu_scalar}) ? 1 : 0;
  }
  CHECK(widened >= 16);
}

TEST_CASE("random lambdas agree with the host in the GPU's form", "[races]") {
  for (const std::uint64_t batch : {20, 24}) check_batch(batch, {Form::gpu});
}

TEST_CASE("many more random lambdas agree with the host", "[.large]") {
  for (std::uint64_t batch = 25; batch < 50; ++batch) check_batch(batch, {Form::native});
}
