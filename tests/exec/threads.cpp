// One executor under many threads, and the lives of executors. Catch2 is not safe for threads, so
// each one returns whether it passed.
#include <atomic>
#include <future>

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/exec/profile.hpp>

#include "runtime/exec/lifetime.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/start_line.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

using Word = std::uint32_t;

constexpr Word thread_count = 8;

/// Starts `work(number)` on all threads at one moment, and counts those that return true.
Word right_threads(const std::function<bool(Word)>& work) {
  StartLine start(thread_count);
  std::vector<std::future<bool>> results;
  for (Word number = 0; number < thread_count; ++number) {
    results.push_back(std::async(std::launch::async, [&, number] {
      start.arrive_and_wait();
      return work(number);
    }));
  }
  Word right = 0;
  for (auto& result : results) right += result.get() ? 1 : 0;
  return right;
}

TEST_CASE("eight threads that call one algorithm share its build, and get their own results") {
  const Executor executor = fresh_executor();
  const Buffer<Word> table(executor, Words{10, 20});
  CHECK(right_threads([&](Word number) {
          bool right = true;
          for (Word round = 0; round < 50; ++round) {
            const std::size_t n = 100 + number + round;
            Buffer<Word> x(executor, Words(n, number));
            transform(x, x, [&](auto v) { return v * round + table[1]; });
            right = right && sum(x) == n * (number * round + 20);
          }
          return right;
        }) == thread_count);
  CHECK(executor.stats().builds == 2);
  CHECK(executor.stats().used_bytes <= 256);
}

TEST_CASE("a program that is being made holds up no other") {
  const Executor executor = fresh_executor();
  std::promise<void> inside, may_leave;
  auto slow = std::async(std::launch::async, [&] {
    return detail::find_program(executor, {}, [&] {
      inside.set_value();
      may_leave.get_future().wait();
      return detail::ProgramSource{"slow", small_program, "", true};
    });
  });
  inside.get_future().wait();
  const auto x = upload(executor, {1});
  add(*x, 1, 2);
  CHECK(download(*x, 1) == Words{3});
  may_leave.set_value();
  CHECK(slow.get().program == program_of(executor, small_program).program);
}

TEST_CASE("threads transfer, map, profile and trim side by side") {
  const Executor executor = fresh_executor(true), other = fresh_executor();
  CHECK(right_threads([&](Word number) {
          bool right = true;
          for (Word round = 0; round < 20; ++round) {
            const std::size_t n = round == number ? 9 << 18 : 500;
            Buffer<Word> x(executor, n), y(other, 100);
            std::optional<Profile> profile;
            if (number == 0) profile.emplace(nullptr);
            async::copy(Words(n, number), x);
            add(*x.detail_span().storage, 100, round);
            y = x.slice(0, 100);
            if (number == 1) executor.trim();
            const auto all = async::copy(x);
            right = right && y.map()[99] == number + round && all.get()[0] == number + round &&
                    all.get().back() == number && (!profile || !profile->rows().empty());
          }
          return right;
        }) == thread_count);
  CHECK(executor.stats().used_bytes == 0);
}

TEST_CASE("executors come and go on many threads, and buffers outlive them") {
  const std::size_t before = (default_executor(), detail::live_executors().size());
  CHECK(right_threads([&](Word number) {
          bool right = true;
          for (Word round = 0; round < 5; ++round) {
            Buffer<Word> x(fresh_executor(), Words(100, number));
            if (round == 0) add(*x.detail_span().storage, 100, 1);
            right = right && x.get(99) == number + (round == 0 ? 1 : 0);
            async::copy(Words(100), x);
          }
          return right;
        }) == thread_count);
  CHECK(detail::live_executors().size() == before);
}

}  // namespace
}  // namespace kiln::test
