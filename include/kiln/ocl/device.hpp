// A device: what it can do, how to find one, and how to split it.
#pragma once

#include <optional>

#include <kiln/ocl/platform.hpp>

namespace kiln::ocl {

/// Features that OpenCL leaves optional.
enum class Capability : std::uint64_t {
  none = 0,
  fp64 = 1 << 0,
  fp16 = 1 << 1,
  images = 1 << 2,
  svm = 1 << 3,
  fine_grain_svm = 1 << 4,
  pipes = 1 << 5,
  sub_groups = 1 << 6,
  spirv = 1 << 7,
  native_kernels = 1 << 8,
  out_of_order = 1 << 9,
  device_queues = 1 << 10,
  sub_devices = 1 << 11,
  timers = 1 << 12,
  command_buffers = 1 << 13,
  gl_sharing = 1 << 14,
  system_svm = 1 << 15,
};
template <>
inline constexpr bool detail::is_flags<Capability> = true;

/// One moment on two clocks, in nanoseconds.
struct Timestamps {
  std::uint64_t device = 0;
  std::uint64_t host = 0;
};

/// A device or a sub-device. `devices()` lists them.
class Device : public Object<_cl_device_id>, public detail::FromNative<Device, _cl_device_id> {
 public:
  using Object::Object;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string vendor() const;
  /// One of `gpu`, `cpu`, `accelerator` and `custom`; the first, if the driver claims several.
  [[nodiscard]] DeviceType type() const;
  [[nodiscard]] Platform platform() const;
  /// The version of OpenCL that the device offers.
  [[nodiscard]] Version version() const;

  [[nodiscard]] bool has_extension(std::string_view name) const;
  /// Empty if the device lacks the extension; 0.0 if it is older than 3.0 and cannot tell.
  [[nodiscard]] std::optional<Version> extension_version(std::string_view name) const;

  [[nodiscard]] Capability capabilities() const;
  /// Whether the device has all of `needed`.
  [[nodiscard]] bool supports(Capability needed) const;
  /// Throws `UnsupportedError`, with what is needed and what was found, unless it does.
  void require(Capability needed) const;

  /// As many sub-devices of `units` compute units as fit.
  [[nodiscard]] std::vector<Device> partition_equally(unsigned units) const;
  /// One sub-device for each count of compute units.
  [[nodiscard]] std::vector<Device> partition_by_counts(const std::vector<unsigned>& counts) const;
  /// One sub-device for each cache or NUMA node.
  [[nodiscard]] std::vector<Device> partition_by_affinity(AffinityDomain domain) const;

  /// The clock that profiling uses, read together with the host's.
  [[nodiscard]] Timestamps timestamps() const;
  /// The host's clock alone, which is cheaper.
  [[nodiscard]] std::uint64_t host_time() const;
};

/// The devices of a type that have all of `needed`, in the loader's order. Platforms that fail to
/// answer or are older than OpenCL 1.2 are passed over.
std::vector<Device> devices(DeviceType type = DeviceType::all,
                            Capability needed = Capability::none);

/// Such as "NVIDIA H100 (GPU, OpenCL 3.0, NVIDIA CUDA)".
std::string to_string(const Device& device);
/// Such as "GPU or CPU".
std::string to_string(DeviceType type);
/// The names, separated by commas.
std::string to_string(Capability capabilities);
std::ostream& operator<<(std::ostream& out, const Device& device);

}  // namespace kiln::ocl
