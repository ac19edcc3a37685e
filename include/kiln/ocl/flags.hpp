// OpenCL's bit fields as distinct types. The values are those of the C API.
#pragma once

#include <cstdint>

namespace kiln::ocl {

namespace detail {
template <class T>
inline constexpr bool is_flags = false;

/// An enumeration whose values combine with `|`.
template <class T>
concept Flags = is_flags<T>;
}  // namespace detail

/// The bits of either.
template <detail::Flags F>
constexpr F operator|(F a, F b) {
  return static_cast<F>(static_cast<std::uint64_t>(a) | static_cast<std::uint64_t>(b));
}
/// The bits of both.
template <detail::Flags F>
constexpr F operator&(F a, F b) {
  return static_cast<F>(static_cast<std::uint64_t>(a) & static_cast<std::uint64_t>(b));
}
/// Whether `flags` holds every bit of `wanted`.
template <detail::Flags F>
constexpr bool has(F flags, F wanted) {
  return (flags & wanted) == wanted;
}

/// Kinds of device.
enum class DeviceType : std::uint64_t {
  platform_default = 1,
  cpu = 2,
  gpu = 4,
  accelerator = 8,
  custom = 0x10,
  all = 0xFFFFFFFF
};
template <>
inline constexpr bool detail::is_flags<DeviceType> = true;

/// What a device does with one floating-point type.
enum class FpConfig : std::uint64_t {
  none = 0,
  denorm = 1,
  inf_nan = 2,
  round_to_nearest = 4,
  round_to_zero = 8,
  round_to_inf = 0x10,
  fma = 0x20,
  soft_float = 0x40,
  correctly_rounded_divide_sqrt = 0x80
};
template <>
inline constexpr bool detail::is_flags<FpConfig> = true;

/// What a device can run.
enum class ExecCapabilities : std::uint64_t { kernel = 1, native_kernel = 2 };
template <>
inline constexpr bool detail::is_flags<ExecCapabilities> = true;

/// Levels of shared virtual memory.
enum class SvmCapabilities : std::uint64_t {
  none = 0,
  coarse_grain_buffer = 1,
  fine_grain_buffer = 2,
  fine_grain_system = 4,
  atomics = 8
};
template <>
inline constexpr bool detail::is_flags<SvmCapabilities> = true;

/// Memory orders and scopes of atomics and fences.
enum class AtomicCapabilities : std::uint64_t {
  none = 0,
  order_relaxed = 1,
  order_acq_rel = 2,
  order_seq_cst = 4,
  scope_work_item = 8,
  scope_work_group = 0x10,
  scope_device = 0x20,
  scope_all_devices = 0x40
};
template <>
inline constexpr bool detail::is_flags<AtomicCapabilities> = true;

/// Whether kernels can queue kernels.
enum class DeviceEnqueueCapabilities : std::uint64_t {
  none = 0,
  supported = 1,
  replaceable_default = 2
};
template <>
inline constexpr bool detail::is_flags<DeviceEnqueueCapabilities> = true;

/// Parts of the memory hierarchy along which a device can be split.
enum class AffinityDomain : std::uint64_t {
  none = 0,
  numa = 1,
  l4_cache = 2,
  l3_cache = 4,
  l2_cache = 8,
  l1_cache = 0x10,
  next_partitionable = 0x20
};
template <>
inline constexpr bool detail::is_flags<AffinityDomain> = true;

/// Properties of a queue.
enum class QueueFlags : std::uint64_t {
  none = 0,
  out_of_order = 1,
  profiling = 2,
  on_device = 4,
  on_device_default = 8
};
template <>
inline constexpr bool detail::is_flags<QueueFlags> = true;

/// Flags of a memory object, as the driver reports them.
enum class MemoryFlags : std::uint64_t {
  none = 0,
  read_write = 1,
  write_only = 2,
  read_only = 4,
  use_host_ptr = 8,
  alloc_host_ptr = 0x10,
  copy_host_ptr = 0x20,
  host_write_only = 0x80,
  host_read_only = 0x100,
  host_no_access = 0x200,
  svm_fine_grain_buffer = 0x400,
  svm_atomics = 0x800,
  kernel_read_and_write = 0x1000
};
template <>
inline constexpr bool detail::is_flags<MemoryFlags> = true;

/// What the host does with a mapping. `overwrite` lets the driver skip fetching the old content.
enum class MapFlags : std::uint64_t { read = 1, write = 2, overwrite = 4 };
template <>
inline constexpr bool detail::is_flags<MapFlags> = true;

/// Where memory migrates: to the queue's device unless `host` is given.
enum class MigrateFlags : std::uint64_t { none = 0, host = 1, content_undefined = 2 };
template <>
inline constexpr bool detail::is_flags<MigrateFlags> = true;

/// Qualifiers of a kernel parameter.
enum class TypeQualifiers : std::uint64_t {
  none = 0,
  is_const = 1,
  is_restrict = 2,
  is_volatile = 4,
  is_pipe = 8
};
template <>
inline constexpr bool detail::is_flags<TypeQualifiers> = true;

}  // namespace kiln::ocl
