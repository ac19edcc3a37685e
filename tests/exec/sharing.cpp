// Buffers that are shared with background copies, other executors and other libraries.
#include <list>
#include <numeric>

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/ocl/queue.hpp>

#include "tests/exec/support.hpp"
#include "tests/support/executors.hpp"

namespace kiln::test {
namespace {

using Word = std::uint32_t;

Words counting(std::size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

/// Keeps an executor's queue from moving until it is opened.
class Gate {
 public:
  explicit Gate(const Executor& executor) : event_(executor.context()) {
    executor.queue().barrier(event_);
  }
  Gate(const Gate&) = delete;
  ~Gate() { event_.complete(); }

 private:
  ocl::UserEvent event_;
};

TEST_CASE("each form of a background copy is ordered with the kernels", "[races]") {
  const Executor executor = fresh_executor(GENERATE(false, true));
  const Words words = counting(1000);
  Buffer<Word> x(executor, words);
  const auto check_upload = [&](const auto& start) {
    x += 100U;
    const Transfer transfer = start();
    x += 1U;
    CHECK(transfer.ready());
    CHECK(x.to_vector() == plus(words, 1));
  };
  check_upload([&] { return async::copy(words, x); });
  check_upload([&] { return async::copy(Words(words), x); });
  check_upload([&] { return async::copy(std::make_shared<const Words>(words), x.view()); });
  check_upload([&] { return async::copy(std::list<int>(words.begin(), words.end()), x); });

  Words target(1000);
  const auto shared = std::make_shared<Words>(2);
  const Transfer first = async::copy(x, target);
  const Transfer second = async::copy(x.slice(7, 2), shared);
  auto third = async::copy(x);
  x += 100U;
  first.wait();
  second.wait();
  CHECK(target == plus(words, 1));
  CHECK(*shared == Words{8, 9});
  CHECK(third.get() == plus(words, 1));
  CHECK(async::copy(x + 1U).get() == plus(words, 102));
  CHECK(async::copy(Buffer<Word>(executor)).get().empty());
}

TEST_CASE("a background copy waits for its own buffer only, and keeps its host data") {
  if (simulated()) SKIP("Oclgrind runs no thread in the background");
  const Executor executor = fresh_executor(true);
  const std::size_t count = GENERATE(1000, 3 << 20);
  Buffer<Word> busy(executor, counting(count)), idle(executor, count);
  busy += 1U;
  async::copy(counting(count), idle).wait();
  executor.finish();

  std::weak_ptr<Words> host;
  Transfer held_up;
  {
    const Gate gate(executor);
    busy += 1U;
    async::copy(counting(count), idle).wait();
    CHECK((async::copy(idle).get() == counting(count)));

    const auto fives = std::make_shared<Words>(count, 5);
    host = fives;
    held_up = async::copy(fives, busy);
    CHECK(!held_up.ready());
  }
  CHECK((busy.to_vector() == Words(count, 5)));
  executor.finish();
  CHECK(host.expired());
}

TEST_CASE("a mistaken background copy is refused, and loses nothing") {
  Buffer<Word> x{1U, 2U, 3U};
  Words two = {8, 9};
  CHECK_ERROR(async::copy(std::move(two), x), UsageError, says("got 2 and 3"));
  CHECK(two == Words{8, 9});  // NOLINT(bugprone-use-after-move)
  CHECK_ERROR(async::copy(x, two), UsageError, says("got 3 and 2"));
  CHECK_ERROR(async::copy(std::shared_ptr<Words>(), x), UsageError, says("null"));
  {
    const auto mapping = x.map();
    CHECK_ERROR(async::copy(x), UsageError, says("while it is mapped"));
  }
  CHECK(x.to_vector() == Words{1, 2, 3});
}

TEST_CASE("buffers are copied between executors, but not mixed in a kernel") {
  const Executor other = fresh_executor();
  Buffer<Word> x{1U, 2U, 3U}, y(other, Words(3));
  copy(x.slice(1, 2), y.slice(0, 2));
  CHECK(y.to_vector() == Words{2, 3, 0});
  x = y;
  CHECK(x.to_vector() == Words{2, 3, 0});
  const Buffer<Word> z(other, x);
  CHECK(z.executor() == other);
  CHECK(z.to_vector() == Words{2, 3, 0});
  CHECK_ERROR(x += y, UsageError, says("two executors"));
}

TEST_CASE("another library's commands take their turn among Kiln's") {
  const Executor& executor = default_executor();
  Buffer<Word> x(1000);
  async::copy(Words(1000, 7), x);
  const int answer = executor.with_native(
      [&](_cl_command_queue* queue) {
        ocl::Queue::retain(queue).fill(ocl::Buffer<Word>::retain(x.native()), 1, 0, 999);
        return 42;
      },
      x);
  CHECK(answer == 42);
  CHECK(async::copy(x.slice(998, 2)).get() == Words{1, 7});

  const Buffer<Word> foreign(fresh_executor(), 1);
  CHECK_ERROR(executor.with_native([](_cl_command_queue*) {}, x, foreign), UsageError,
              says("another executor"));
  CHECK(Buffer<Word>().native() == nullptr);
}

TEST_CASE("a buffer over another library's memory retains it, and keeps to its restrictions") {
  const Executor& executor = default_executor();
  auto x = [&] {
    const ocl::Buffer<Word> theirs(executor.context(), Words{1, 2, 3, 4});
    return Buffer<Word>::from_native(executor, theirs.native(), 3);
  }();
  x += 1U;
  CHECK(Buffer<Word>::from_native(executor, x.native(), 4).to_vector() == Words{2, 3, 4, 4});
  CHECK_ERROR(Buffer<Word>::from_native(executor, x.native(), 5), UsageError, says("need 20"));

  const ocl::Buffer<Word, device_read_only> table(executor.context(), Words{5});
  CHECK(Buffer<Word, device_read_only>::from_native(executor, table.native(), 1).get(0) == 5);
  CHECK_THROWS_AS(Buffer<Word>::from_native(executor, table.native(), 1), UsageError);
}

}  // namespace
}  // namespace kiln::test
