// Launches through the OpenCL wrapper, against the same C calls made by hand.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include <kiln/exec/executor.hpp>
#include <kiln/ocl.hpp>

#include "bench/harness/bench.hpp"
#include "runtime/ocl/api.hpp"

namespace {

namespace ocl = kiln::ocl;

constexpr int launches = 1000;
constexpr std::size_t items = 64;

/// A thousand launches, each with three arguments and an event. The buffers change places every
/// time, so the wrapper has a reference to take and one to drop for each.
struct WrapperLaunch : bench::Problem {
  static constexpr const char* name = "wrapper_launch";
  explicit WrapperLaunch(std::size_t) : Problem(items, 0) {}
};

class Launcher {
 public:
  void wrapped() {
    for (int i = 0; i < launches; ++i)
      step_(queue_, items, buffers_[1 - i % 2], buffers_[i % 2], 1);
    finish();
  }

  void bare() {
    const ocl::detail::Api& cl = ocl::detail::api();
    cl_kernel kernel = step_.raw().native();
    const int one = 1;
    cl_int status = CL_SUCCESS;
    for (int i = 0; i < launches; ++i) {
      cl_mem to = buffers_[1 - i % 2].native(), from = buffers_[i % 2].native();
      cl_event event = nullptr;
      status |= cl.clSetKernelArg(kernel, 0, sizeof to, &to);
      status |= cl.clSetKernelArg(kernel, 1, sizeof from, &from);
      status |= cl.clSetKernelArg(kernel, 2, sizeof one, &one);
      status |= cl.clEnqueueNDRangeKernel(queue_.native(), kernel, 1, nullptr, &items, nullptr, 0,
                                          nullptr, &event);
      status |= cl.clReleaseEvent(event);
    }
    ocl::check(status, "a bare call");
    finish();
  }

  [[nodiscard]] bool check() const {
    return queue_.to_vector(buffers_[0]) == std::vector<int>(items, total_);
  }

  /// The median of wrapped over bare time. Taking turns cancels a drift of the machine's speed.
  double paired_ratio() {
    using Clock = std::chrono::steady_clock;
    const auto time = [this](void (Launcher::*work)()) {
      const auto start = Clock::now();
      (this->*work)();
      return std::chrono::duration<double>(Clock::now() - start).count();
    };
    std::array<double, 41> ratios{};
    for (double& ratio : ratios) {
      const double first = time(&Launcher::bare);
      ratio = time(&Launcher::wrapped) / first;
    }
    std::ranges::sort(ratios);
    return ratios[ratios.size() / 2];
  }

 private:
  void finish() {
    queue_.finish();
    total_ += launches;
  }

  ocl::Context context_ = kiln::default_executor().context();
  ocl::Queue queue_{context_};
  ocl::Buffer<int> buffers_[2] = {{context_, std::vector<int>(items)},
                                  {context_, std::vector<int>(items)}};
  ocl::Kernel<ocl::Buffer<int>, ocl::Buffer<int>, int> step_{ocl::Program::from_source(context_, R"(
        kernel void advance(global int* to, global const int* from, int by) {
          to[get_global_id(0)] = from[get_global_id(0)] + by;
        })")
                                                                 .build(),
                                                             "advance"};
  int total_ = 0;
};

}  // namespace

BENCH(WrapperLaunch, kiln, "Kiln") {
  Launcher launcher;
  run.time([&] { launcher.wrapped(); }, [&] { return launcher.check(); });
  run.note(fmt::format("{:.3f} x the bare calls, in turns", launcher.paired_ratio()));
}

BENCH(WrapperLaunch, opencl, "bare C calls") {
  Launcher launcher;
  run.time([&] { launcher.bare(); }, [&] { return launcher.check(); });
}
