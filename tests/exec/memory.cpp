// The pool, transfers, mappings, and memory that is shared with other libraries.
#include <algorithm>
#include <random>

#include <kiln/ocl/queue.hpp>

#include "tests/exec/support.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {
namespace {

using detail::allocate;

Words random_words(std::size_t count, std::uint64_t seed = 1) {
  // Drawing each word of a large transfer would take seconds without optimisation.
  const std::uint32_t step = random_vector<std::uint32_t>(1, seed)[0] | 1;
  Words words(count);
  std::uint32_t* const data = words.data();
  for (std::uint32_t i = 0; i < count; ++i) data[i] = (i + 1) * step;
  return words;
}

TEST_CASE("a steady loop asks the driver for no memory") {
  const Executor executor = fresh_executor();
  const auto round = [&] {
    std::vector<detail::StorageHandle> held;
    for (std::size_t i = 0; i < 500; ++i) held.push_back(allocate(executor, i * 37));
  };
  round();
  CHECK(executor.stats().allocations == 499);
  round();
  const Executor::Stats stats = executor.stats();
  CHECK(stats.allocations == 499);
  CHECK(stats.used_bytes == 0);
  CHECK(stats.pooled_bytes == stats.peak_bytes);

  executor.trim();
  CHECK(executor.stats().pooled_bytes == 0);
  const auto block = allocate(executor, (1 << 20) + 1);
  CHECK(executor.stats().used_bytes <= (1 << 20) + (1 << 16));
}

TEST_CASE("the pool keeps to its limit, and frees its oldest blocks first") {
  Executor executor = fresh_executor();
  executor.set_pool_limit(6144);
  for (const std::size_t bytes : {1024, 2048, 4096, 8192}) allocate(executor, bytes);
  CHECK(executor.stats().pooled_bytes == 6144);
  allocate(executor, 2048);
  CHECK(executor.stats().allocations == 4);
  executor.set_pool_limit(2048);
  CHECK(executor.pool_limit() == 2048);
  CHECK(executor.stats().pooled_bytes == 2048);
}

TEST_CASE("the pool stays near the peak in use, and a loop over many sizes settles", "[drivers]") {
  if (simulated()) SKIP("a simulator gets blocks of exact sizes");
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = 1 << 16; bytes <= 64 << 20; bytes += bytes / 20) sizes.push_back(bytes);
  const std::string order = GENERATE("growing", "shrinking", "shuffled");
  CAPTURE(order);
  if (order == "shrinking") std::ranges::reverse(sizes);
  if (order == "shuffled") std::shuffle(sizes.begin(), sizes.end(), std::mt19937(1));

  const Executor executor = fresh_executor();
  const auto allocations_in_round = [&] {
    const std::size_t before = executor.stats().allocations;
    for (const std::size_t bytes : sizes) {
      allocate(executor, bytes);
      const Executor::Stats stats = executor.stats();
      REQUIRE(stats.pooled_bytes <= std::max<std::size_t>(3 * stats.peak_bytes, 8 << 20));
    }
    return executor.stats().allocations - before;
  };
  for (int round = 0; round < 12; ++round) allocations_in_round();
  CHECK(allocations_in_round() == 0);
  CHECK(executor.stats().peak_bytes <= 64 << 20);
}

TEST_CASE("a request beyond the device is refused with the sizes") {
  const auto x = upload(default_executor(), {1, 2, 3});
  CHECK_ERROR(allocate(default_executor(), SIZE_MAX), OutOfMemoryError,
              says(std::to_string(SIZE_MAX)) &&
                  says(std::to_string(detail::traits_of(default_executor()).memory_bytes)));
  CHECK(download(*x, 3) == Words{1, 2, 3});
}

TEST_CASE("transfers of every size arrive, and leave their neighbours alone", "[races]") {
  const Executor executor = fresh_executor(GENERATE(false, true));
  constexpr std::size_t mebibyte = 1 << 18;
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, mebibyte / 8, mebibyte / 8 + 1,
                                  8 * mebibyte, 21 * mebibyte + 5}) {
    if (simulated() && count > mebibyte) break;
    CAPTURE(count);
    const auto x = upload(executor, Words(count + 2, 7));
    const Words words = random_words(count, count);
    write_bytes(*x, 4, Words(words).data(), 4 * count);
    CHECK((download(*x, count, 1) == words));
    CHECK(download(*x, 1) == Words{7});
    CHECK(download(*x, 1, count + 1) == Words{7});
  }
}

TEST_CASE("small writes keep their order, though none waits for the device") {
  constexpr std::uint32_t count = 10000;
  const auto x = allocate(default_executor(), 4 * count);
  const Words words = random_words(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    std::uint32_t word = 0;
    write_bytes(*x, 4 * i, &word, 4);
    word = words[i];
    write_bytes(*x, 4 * i, &word, 4);
  }
  CHECK((download(*x, count) == words));
}

TEST_CASE("a copy acts as if it read all its input first", "[races]") {
  const auto [from, to] = GENERATE(
      Catch::Generators::table<std::size_t, std::size_t>({{0, 1}, {3, 0}, {2, 2}, {0, 500}}));
  Words words = random_words(1000);
  const auto x = upload(default_executor(), words);
  copy_bytes(*x, 4 * from, *x, 4 * to, 4 * 500);
  std::copy_n(Words(words).data() + from, 500, words.data() + to);
  CHECK(download(*x, 1000) == words);
}

TEST_CASE("a copy between executors is ordered on both", "[races]") {
  const Executor source = fresh_executor(GENERATE(false, true));
  const Words words = random_words(1000);
  const auto x = upload(source, words);
  const auto y = upload(default_executor(), Words(1000));
  add(*x, 1000, 1);
  add(*y, 1000, 100);
  copy_bytes(*x, 4, *y, 0, 4 * 999);
  add(*x, 1000, 1000);
  add(*y, 1000, 10);
  Words expected = plus({words.begin() + 1, words.end()}, 11);
  expected.push_back(110);
  CHECK(download(*y, 1000) == expected);
}

TEST_CASE("a mapping shows earlier work, and keeps later work out until it ends", "[races]") {
  const auto x = upload(default_executor(), {1, 2, 3, 4});
  add(*x, 4, 10);
  {
    const auto window = map_bytes(*x, 4, 8, true, true);
    auto* const words = static_cast<std::uint32_t*>(window.get());
    CHECK(words[0] == 12);
    words[1] = 0;
    CHECK_ERROR(add(*x, 4, 1), UsageError, says("while it is mapped"));
    CHECK_ERROR(download(*x, 4), UsageError, says("while it is mapped"));
    CHECK_ERROR(map_bytes(*x, 8, 8, true, false), UsageError, says("already mapped"));
    CHECK(*static_cast<std::uint32_t*>(map_bytes(*x, 12, 4, true, false).get()) == 14);
  }
  add(*x, 4, 1);
  CHECK(download(*x, 4) == Words{12, 13, 1, 15});
}

TEST_CASE("on a CPU, a mapping is the memory that kernels use") {
  const Executor& executor = default_executor();
  if (detail::traits_of(executor).gpu) SKIP("the device is not a CPU");
  const auto x = allocate(executor, 8);
  const detail::Argument argument{x.get()};
  const auto found = program_of(executor, "kernel void k(global ulong* x) { *x = (ulong)x; }");
  enqueue(executor, *found.program, {"k"}, {&argument, 1});
  const auto window = map_bytes(*x, 0, 8, true, false);
  CHECK(*static_cast<void**>(window.get()) == window.get());
}

TEST_CASE("a launch notices each changed argument, also at a reused address", "[races]") {
  Executor executor = fresh_executor();
  executor.set_pool_limit(0);
  for (std::uint32_t i = 0; i < 20; ++i) {
    const auto x = upload(executor, {i});
    add(*x, 1, i / 2);
    add(*x, 0, 1000);
    CHECK(download(*x, 1) == Words{i + i / 2});
  }
  CHECK(executor.stats().launches == 20);

  const auto foreign = allocate(default_executor(), 4);
  const std::uint32_t one = 1;
  const detail::Argument arguments[] = {{foreign.get()}, {nullptr, &one, 4}};
  auto& program = *program_of(executor, small_program).program;
  CHECK_ERROR(enqueue(executor, program, {"add"}, arguments), UsageError,
              says("different executors"));
  CHECK_ERROR(enqueue(executor, program, {"add"}, {}), UsageError, says("takes 2 arguments"));
}

TEST_CASE("an aligned part of a storage binds as a sub-buffer", "[races]") {
  const std::size_t skip = detail::traits_of(default_executor()).base_alignment / 4;
  const auto x = upload(default_executor(), Words(skip + 3));
  CHECK(sub_storage(*x, 4, 8) == nullptr);
  add(*sub_storage(*x, 4 * skip, 8), 2, 5);
  CHECK(download(*x, 4, skip - 1) == Words{0, 5, 5, 0});
}

TEST_CASE("sub-buffers come and go between commands on their parent", "[drivers]") {
  const std::size_t skip = detail::traits_of(default_executor()).base_alignment / 4;
  const auto x = upload(default_executor(), Words(skip + 3));
  constexpr std::uint32_t rounds = 5000;
  std::uint32_t right = 0;
  for (std::uint32_t round = 1; round <= rounds; ++round) {
    add(*sub_storage(*x, 4 * skip, 8), 2, 1);
    right += download(*x, 1, skip) == Words{round} ? 1 : 0;
  }
  CHECK(right == rounds);
}

TEST_CASE("a block whose handle was given out is never pooled") {
  const Executor executor = fresh_executor();
  auto x = upload(executor, {1, 2});
  const auto theirs = ocl::Buffer<std::uint32_t>::retain(native_of(*x));
  CHECK(detail::adopt(executor, theirs.native(), 8) == x);
  x = nullptr;
  CHECK(executor.stats().pooled_bytes == 0);
  CHECK(executor.stats().used_bytes == 0);
  const auto other = upload(executor, {8, 9});
  CHECK(download(*detail::adopt(executor, theirs.native(), 8), 2) == Words{1, 2});
}

TEST_CASE("an executor works in order on another library's queue") {
  const ocl::Context context(default_executor().device());
  const ocl::Queue queue(context);
  const ocl::Buffer<std::uint32_t> theirs(context, 3);
  const Executor executor = Executor::from_native(queue.native());
  CHECK(executor.native() == queue.native());

  queue.fill(theirs, 4);
  add(*detail::adopt(executor, theirs.native(), 12), 3, 1);
  CHECK(queue.to_vector(theirs) == Words{5, 5, 5});

  CHECK_ERROR(detail::adopt(executor, theirs.native(), 16), UsageError, says("holds 12 bytes"));
  CHECK_ERROR(detail::adopt(executor, nullptr, 4), UsageError, says("null"));
  CHECK_ERROR(detail::adopt(default_executor(), theirs.native(), 12), UsageError,
              says("another context"));
  CHECK_ERROR(Executor::from_native(nullptr), UsageError, says("null"));
  if (!executor.device().supports(ocl::Capability::out_of_order)) SKIP("no out-of-order queue");
  CHECK_ERROR(Executor::from_native(ocl::Queue(context, ocl::QueueFlags::out_of_order).native()),
              UsageError, says("out of order"));
}

}  // namespace
}  // namespace kiln::test
