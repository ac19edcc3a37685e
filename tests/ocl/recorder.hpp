// A test driver that records OpenCL calls, fails them on demand and poses as a lesser device. A
// program that links kiln_test_recorder exports OpenCL's entry points, which Kiln finds before the
// loader's. They pass every call on to the real driver.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::test {

/// The limits, versions and extensions of one maker's GPU: see recorder/vendors.cpp.
struct Vendor;
/// One of "apple", "mali", "amd", "intel" and "nvidia". Any other name throws.
const Vendor& vendor_named(std::string_view name);

/// How the driver differs from the real one. Make contexts and executors after it takes effect.
struct Pose {
  /// OpenCL 1.2: a newer query is refused, and a newer call is a violation.
  bool opencl_1_2 = false;
  /// No doubles: the queries say so, and source that uses `double` does not build.
  bool no_fp64 = false;
  bool no_images = false;
  bool no_platform = false;
  bool no_device = false;
  /// OpenGL sharing. Every name but 0 is a buffer of 64 bytes, or 4 x 2 RGBA pixels.
  bool gl_sharing = false;
  std::string driver_version = {};  ///< Empty for the real one.
  std::size_t max_group_size = 0;   ///< Zero for the real one. A larger launch is refused.
  /// What each built kernel allows, if that is less. A larger launch is refused too.
  std::size_t kernel_group_size = 0;
  /// What the driver adds to the local memory of each kernel that has any.
  std::size_t extra_local_bytes = 0;
  bool embedded_without_int64 = false;
  const Vendor* vendor = nullptr;
};

/// Records from construction to destruction, on all threads. Only one exists at a time.
class Recorder {
 public:
  static constexpr int allocation_failure = -4;
  static constexpr int out_of_resources = -5;
  static constexpr int out_of_host_memory = -6;
  static constexpr std::size_t always = static_cast<std::size_t>(-1);

  explicit Recorder(const Pose& pose = {});
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // A call that is failed does not reach the driver. Releases and frees are never failed, and `n`
  // does not count them. Each of these replaces the last.

  /// Fails the call that comes after `n` more.
  void fail_nth(std::size_t n, int status = out_of_resources);
  /// Lets `skip` calls of that name pass, and fails the next `times`.
  void fail(std::string_view name, int status = out_of_resources, std::size_t times = 1,
            std::size_t skip = 0);
  void stop_failing();
  /// The call that was last failed since `fail` or `fail_nth`; empty if there was none.
  [[nodiscard]] std::string failed_call() const;

  /// The names of all calls, in order.
  [[nodiscard]] std::vector<std::string> calls() const;
  [[nodiscard]] std::size_t count(std::string_view name) const;

  /// A line for each object whose references, or whose allocation, do not balance; else empty. An
  /// object that is older than the recorder counts from zero. Under Oclgrind, which calls its own
  /// entry points, events do not balance.
  [[nodiscard]] std::string leaks() const;
  /// Maps less unmaps.
  [[nodiscard]] long open_maps() const;
  /// A line for each call that the posed driver does not allow; else empty.
  [[nodiscard]] std::string violations() const;
};

}  // namespace kiln::test
