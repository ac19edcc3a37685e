// Reads a device's limits, and holds what is known about particular drivers.
#include "runtime/exec/device_traits.hpp"

#include <algorithm>

#include "core/system.hpp"
#include "runtime/exec/refusals.hpp"

namespace kiln::detail {
namespace {

namespace info = ocl::device_info;
using Driver = DeviceTraits::Driver;
using ocl::detail::driver_release;
using GroupForm = DeviceTraits::GroupForm;

// From cl_nv_device_attribute_query.
constexpr info::Key<std::uint32_t> compute_capability_major{0x4000};

// The makers' numbers of AMD, Arm, Qualcomm and Intel, whatever the driver.
constexpr std::uint32_t lean_vendors[] = {0x1002, 0x13B5, 0x5143, 0x8086};

constexpr std::size_t mebibyte = std::size_t{1} << 20;

void apply_pocl_cpu_limits(const ocl::Device& device, DeviceTraits& traits) {
  // What a thread and the driver's own frames take of the stack.
  constexpr std::size_t taken = 5 << 10;
  const bool threadless =
      traits.name.starts_with("basic") || traits.name.starts_with("cpu-minimal");
  traits.group_stack_bytes =
      (threadless ? os::own_stack_bytes() : os::default_stack_bytes()) - taken;
  // The first build reads the library of built-in functions. Measured on PoCL 3.1 and 7.
  traits.compiler_start_bytes = (driver_release(device).major < 7 ? 144 : 352) * mebibyte;
  traits.compiler_bytes = 24 * mebibyte;
}

void apply_quirks(const ocl::Device& device, DeviceTraits& traits) {
  switch (traits.driver) {
    case Driver::nvidia:
      // There is no sub-group extension, but inline PTX is accepted. Cards before Volta lack some
      // of its instructions, and take the forms that rely on nothing.
      if (device.has_extension("cl_nv_device_attribute_query") &&
          device.info(compute_capability_major) >= 7) {
        traits.group_form = GroupForm::ptx;
        traits.device_fence = true;  // OpenCL C 1.2 has none.
        traits.group_progress = true;
        traits.mailbox = device.has_extension("cl_nv_create_buffer");
        using enum DeviceTraits::MatrixUnits;
        const std::uint32_t generation = device.info(compute_capability_major);
        traits.matrix_units = generation == 9 ? teams : generation >= 8 ? warps : none;
      }
      traits.kernel_limits_hold = false;  // It reports 256 items for every kernel.
      traits.slow_erfc = true;
      traits.register_option = "-cl-nv-maxrregcount=";
      // It reports a quarter of the memory as the largest buffer, but allows all of it.
      traits.max_allocation_bytes = traits.memory_bytes;
      break;
    case Driver::pocl:
      // It stops vectorising across work-items at the first math function.
      if (!traits.gpu) traits.lanes = 16;
      if (!traits.gpu) apply_pocl_cpu_limits(device, traits);
      traits.coherent = !traits.gpu;
      // PoCL 6, as Debian 13 builds it on LLVM 18, aborts on their sub-groups, and its work-item
      // vectoriser miscompiles two others.
      traits.runs_gpu_forms = traits.gpu || driver_release(device).major != 6;
      traits.clang_builtins = true;
      traits.faulty_vectors = true;
      traits.inverts_loops = true;
      traits.slow_binaries = true;
      traits.sub_buffer_race = driver_release(device).major >= 7;
      break;
    case Driver::oclgrind:
      // Its race detector is most useful on the forms with barriers and local memory.
      traits.gpu = true;
      traits.group_form = GroupForm::local_memory;
      traits.host_memory = true;
      traits.simulated = traits.stalls_groups = true;
      traits.native_barriers = false;
      // It cannot run some of what LLVM makes when it inlines or optimises.
      traits.optimises = false;
      break;
    case Driver::intel_cpu:
      // It vectorises by itself, and does best on scalar code, so it keeps one lane.
      traits.vectorises_items = true;
      traits.coherent = true;
      traits.reorders_loops = true;
      traits.waiters_work = true;
      traits.compiler_start_bytes = 64 * mebibyte;
      traits.compiler_bytes = 24 * mebibyte;
      break;
    case Driver::mesa:
      traits.drops_member_stores = driver_release(device) < ocl::Version{26, 1};
      [[fallthrough]];
    case Driver::amd:
    case Driver::other: traits.needs_flush = true; break;
  }
}

}  // namespace

DeviceTraits read_traits(const ocl::Device& device) {
  if (!device) throw UsageError("An executor needs a device. Take one from kiln::devices().");
  if (const std::string refusal = refusal_message(device); !refusal.empty())
    throw UnsupportedError(refusal);
  const ocl::Capability capabilities = device.capabilities();
  DeviceTraits traits;
  traits.name = device.name();
  traits.driver = ocl::detail::driver_of(device);
  traits.gpu = device.type() != ocl::DeviceType::cpu;
  traits.native_barriers = traits.gpu;
  traits.few_registers =
      !traits.gpu || std::ranges::count(lean_vendors, device.info(info::vendor_id)) != 0;
  if (const std::vector<SubGroups> spellings = sub_groups_of(device); !spellings.empty()) {
    traits.group_form = GroupForm::sub_groups;
    traits.sub_groups = spellings.front();
  }
  traits.compute_units = device.info(info::max_compute_units);
  traits.max_group_size = device.info(info::max_work_group_size);
  const std::vector<std::size_t> item_sizes = device.info(info::max_work_item_sizes);
  std::copy_n(item_sizes.begin(), std::min(item_sizes.size(), traits.max_item_sizes.size()),
              traits.max_item_sizes.begin());
  traits.local_memory_bytes = device.info(info::local_mem_size);
  traits.max_parameter_bytes = device.info(info::max_parameter_size);
  traits.max_allocation_bytes = device.info(info::max_mem_alloc_size);
  traits.base_alignment = std::max(device.info(info::mem_base_addr_align) / 8, 1U);
  traits.memory_bytes = device.info(info::global_mem_size);
  traits.host_memory = !traits.gpu || device.info(info::host_unified_memory);
  traits.fp64 = has(capabilities, ocl::Capability::fp64);
  traits.int64_atomics = device.has_extension("cl_khr_int64_base_atomics");
  traits.images = has(capabilities, ocl::Capability::images);
  const ocl::FpConfig floats = device.info(info::single_fp_config);
  traits.rounded_divide = has(floats, ocl::FpConfig::correctly_rounded_divide_sqrt);
  traits.flushes_subnormals = !has(floats, ocl::FpConfig::denorm);
  traits.vector_bytes = sizeof(float) * device.info(info::native_vector_width_float);
  apply_quirks(device, traits);
  return traits;
}

}  // namespace kiln::detail
