// A driver that fails: each of its calls in turn, and its allocations early and late.
#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/exec/profile.hpp>
#include <kiln/kernels/module.hpp>

#include <set>

#include "tests/exec/support.hpp"
#include "tests/ocl/recorder.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

using Word = std::uint32_t;

/// Runs `program` once for each driver call that it makes, with that call failed. Each run must end
/// in the right result or an `Error`; `recover` follows it. Returns the calls that were failed.
std::set<std::string> fail_each_call(Recorder& recorder, int status,
                                     const std::function<bool()>& program,
                                     const std::function<bool()>& recover) {
  std::set<std::string> failed;
  for (std::size_t n = 0;; ++n) {
    bool right = true;
    recorder.fail_nth(n, status);
    try {
      right = program();
    } catch (const Error& error) {
      if (recorder.failed_call().empty()) FAIL(error.what());
    }
    const std::string call = recorder.failed_call();
    recorder.stop_failing();
    CAPTURE(status, n, call);
    REQUIRE(right);
    REQUIRE(recover());
    if (call.empty()) return failed;
    failed.insert(call);
  }
}

// Every kind of transfer, a generated kernel, a reduction and a raw kernel.
bool busy_program(const Executor& executor, const Executor& other, const Module& module) {
  constexpr std::size_t n = 20000;
  Buffer<Word> x(executor, Words(n, 1)), y(executor, n), z(other, 2);
  async::copy(Words(n, 2), y);
  x += y;
  module.kernel("add")(Grid{4}.with_group({1}), x.slice(1, 4), 10U);
  x.map()[0] = 0;
  x.slice(6, 2) = x.slice(5, 2);
  z = x.slice(0, 2);
  {
    const Profile profile(executor, nullptr);
    y += x;
    static_cast<void>(profile.rows());
  }
  const auto download = async::copy(y);
  return sum(x) == 3 * n + 37 && z.to_vector() == Words{0, 13} && download.get()[1] == 15;
}

TEST_CASE("any failed call of a busy program gives an error or the right result, and no leak") {
  default_executor();
  Recorder recorder;
  {
    const Executor executor = fresh_executor(GENERATE(false, true)), other = fresh_executor();
    const Module module = Module::from_source(small_program);
    const Buffer<Word> bystander(executor, Words{4, 5});
    const auto program = [&] { return busy_program(executor, other, module); };
    const auto recover = [&] {
      const bool right = program() && bystander.to_vector() == Words{4, 5};
      executor.trim();
      other.trim();
      return right && executor.stats().used_bytes <= 256 && other.stats().used_bytes == 0;
    };
    REQUIRE(recover());
    for (const int status : {Recorder::out_of_resources, Recorder::allocation_failure}) {
      const auto failed = fail_each_call(recorder, status, program, recover);
      for (const char* call : {"clCreateBuffer", "clEnqueueNDRangeKernel", "clSetKernelArg",
                               "clEnqueueUnmapMemObject", "clWaitForEvents", "clFinish"}) {
        CHECK(failed.contains(call));
      }
    }
  }
  CHECK(recorder.leaks() == "");
  CHECK(recorder.open_maps() == 0);
}

TEST_CASE("any failed call in making an executor and its first program leaves nothing behind") {
  const TempFolder cache;
  const Setting setting("KILN_CACHE_DIR", cache.path());
  const bool from_disk = GENERATE(false, true);
  Recorder recorder;
  std::optional<Executor> executor;
  const auto use_executor = [&] {
    const auto x = upload(*executor, {1});
    add(*x, 1, 2);
    return download(*x, 1) == Words{3};
  };
  const auto program = [&] {
    if (!from_disk) std::filesystem::remove_all(cache.path());
    executor.emplace(default_executor().device());
    return use_executor();
  };
  const auto recover = [&] {
    const bool right = !executor || use_executor();
    executor.reset();
    return right && recorder.leaks().empty();
  };
  REQUIRE((program() && recover()));
  const auto failed = fail_each_call(recorder, Recorder::out_of_resources, program, recover);
  CHECK(failed.contains("clCreateContext"));
  CHECK(failed.contains(from_disk ? "clCreateProgramWithBinary" : "clCreateProgramWithSource"));
}

TEST_CASE("a lack of memory empties the pool, is tried once more, and then names the sizes") {
  const char* const call = GENERATE("clCreateBuffer", "clEnqueueNDRangeKernel");
  CAPTURE(call);
  const Executor& executor = default_executor();
  const auto old = upload(executor, {1, 2});
  const auto grow = [&] {
    const auto x = detail::allocate(executor, 123456);
    add(*x, 123456 / 4, 1);
  };
  Recorder recorder;
  executor.trim();
  detail::allocate(executor, 1 << 20);
  recorder.fail(call, Recorder::allocation_failure);
  grow();
  CHECK(recorder.count(call) == (call == std::string("clCreateBuffer") ? 3 : 2));
  CHECK(executor.stats().pooled_bytes < 1 << 20);

  executor.trim();
  recorder.fail(call, Recorder::allocation_failure, 2);
  CHECK_ERROR(grow(), OutOfMemoryError,
              (says("123456 bytes") || says("246912 bytes")) &&
                  says(std::to_string(detail::traits_of(executor).memory_bytes)));
  CHECK(download(*old, 2) == Words{1, 2});
  CHECK_NOTHROW(grow());
}

TEST_CASE("a new driver or an edited header is a new build, and a cached one checks arguments") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.path() / "cache");
  const auto file =
      temp.write("k.cl", "#include \"v.h\"\nkernel void k(global uint* x) { *x = V; }");
  const auto builds = [&](Word value, const std::string& driver_version) {
    temp.write("v.h", "#define V " + std::to_string(value));
    const Recorder recorder({.driver_version = driver_version});
    const Executor executor(default_executor().device());
    const auto kernel = Module::from_file(file).kernel("k");
    Buffer<Word> x(executor, 1);
    Buffer<float> wrong(executor, 1);
    kernel(Grid{1}, x);
    CHECK(x.get(0) == value);
    CHECK_ERROR(kernel(Grid{1}, wrong), UsageError, says("uint") && says("float"));
    return recorder.count("clCreateProgramWithSource");
  };
  CHECK(builds(1, "") == 1);
  CHECK(builds(1, "") == 0);
  CHECK(builds(2, "") == 1);
  CHECK(builds(2, "99.0") == 1);
}

}  // namespace
}  // namespace kiln::test
