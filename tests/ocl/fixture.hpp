// What the wrapper's tests share: a device with a context and a queue, watched for leaks.
#pragma once

#include <cstdlib>
#include <numeric>
#include <thread>

#include <kiln/exec/executor.hpp>
#include <kiln/ocl.hpp>

#include "tests/ocl/recorder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {

using Ints = std::vector<int>;

inline Ints counting(std::size_t n) {
  Ints values(n);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

inline std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A GPU can take seconds to make a context, so the cases share one, which is never released.
inline const ocl::Context& shared_context() {
  static const auto& context = *new ocl::Context(default_device());
  return context;
}

/// Waits for what a driver's thread does, for up to ten seconds.
template <class Condition>
bool eventually(Condition condition) {
  for (int i = 0; i < 10000 && !condition(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

/// Checks at its end that every reference was given back and every map closed.
struct Watched {
  explicit Watched(const Pose& pose) : recorder(pose) {}
  Watched(const Watched&) = delete;
  ~Watched() {
    eventually([this] { return recorder.leaks().empty(); });
    CHECK(recorder.leaks() == "");
    CHECK(recorder.open_maps() == 0);
    CHECK(recorder.violations() == "");
  }

  Recorder recorder;
};

inline constexpr const char* kernels_source = R"(
kernel void scale(global int* x, int factor) { x[get_global_id(0)] *= factor; }
kernel void copy(global int* to, global const int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }
)";

struct Fixture : Watched {
  // The context must be older than the recorder, or it would count as a leak.
  explicit Fixture(const Pose& pose = {}) : Watched((shared_context(), pose)) {}
  Fixture(const Fixture&) = delete;
  ~Fixture() { queue.finish(); }

  [[nodiscard]] ocl::Program built(std::string_view source = kernels_source,
                                   const ocl::BuildOptions& options = {}) const {
    return ocl::Program::from_source(context, source).build(options);
  }
  [[nodiscard]] ocl::Buffer<int> buffer_of(const Ints& values) const { return {context, values}; }

  ocl::Device device = default_device();
  ocl::Context context = shared_context();
  ocl::Queue queue{context};
};

}  // namespace kiln::test

/// Skips the case on a device without the capability, unless KILN_TEST_REQUIRE lists it.
#define NEED(capability)                                                    \
  if (!device.supports(::kiln::ocl::Capability::capability)) {              \
    REQUIRE(::kiln::test::setting("KILN_TEST_REQUIRE").find(#capability) == \
            std::string_view::npos);                                        \
    SKIP("the device lacks " #capability);                                  \
  }
