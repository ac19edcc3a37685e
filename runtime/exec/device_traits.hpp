// What the layers above know of a device, read once when its executor is made.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include <kiln/exec/executor.hpp>

#include "runtime/exec/settings.hpp"
#include "runtime/exec/sub_groups.hpp"
#include "runtime/exec/tuning.hpp"
#include "runtime/ocl/driver.hpp"

namespace kiln::detail {

struct DeviceTraits {
  using Driver = ocl::detail::Driver;
  /// How the items of a group exchange values.
  enum class GroupForm { local_memory, sub_groups, ptx };

  std::string name;
  Driver driver = Driver::other;
  bool gpu = false;  ///< Whether the GPU forms of the skeletons run, rather than the CPU forms.
  GroupForm group_form = GroupForm::local_memory;
  SubGroups sub_groups = {};    ///< How that form is spelled.
  bool group_progress = false;  ///< Whether a started group is sure to finish while others spin.
  bool device_fence = false;    ///< Whether a kernel has a fence that reaches other groups.
  bool coherent = false;        ///< Whether an atomic operation is such a fence, as on a CPU.
  bool mailbox = false;         ///< Whether kernels post small results to the host.
  std::size_t lanes = 1;  ///< The width that CPU kernels are widened to; 1 leaves them scalar.
  std::size_t compute_units = 1;
  std::size_t max_group_size = 1;
  std::array<std::size_t, 3> max_item_sizes = {1, 1, 1};
  std::size_t local_memory_bytes = 0;
  /// Whether a built kernel's own limits are true. Otherwise it runs in any group that it was built
  /// for.
  bool kernel_limits_hold = true;
  /// Whether a GPU runs narrower or fewer warps once an item takes more than about 64 registers.
  /// Tests force the same small tiles onto a CPU, whose driver builds them sooner.
  bool few_registers = false;
  std::size_t max_parameter_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t base_alignment = 0;  ///< Of a sub-buffer, in bytes.
  std::size_t memory_bytes = 0;
  bool host_memory =
      false;  ///< Whether buffers lie in the host's memory, so staging gains nothing.
  bool fp64 = false;
  bool int64_atomics = false;
  bool images = false;
  bool rounded_divide = false;      ///< Whether float division and square root can round correctly.
  bool flushes_subnormals = false;  ///< Whether it may take the smallest floats as zero.
  /// Whether the driver compiles every kernel once more when it is asked for a binary.
  bool slow_binaries = false;
  /// Whether a command on a buffer can crash while the driver's thread frees a sub-buffer of it.
  bool sub_buffer_race = false;
  /// The stack on which the driver puts the private memory of a whole group, without checking that
  /// it fits. Zero if it does check, or has no such stack.
  std::size_t group_stack_bytes = 0;
  /// Whether a thread that waits for a kernel helps to run it, on its own stack.
  bool waiters_work = false;
  /// The host memory without which the compiler would end the process: in the process's first build
  /// from source, and in any other.
  std::size_t compiler_start_bytes = 0;
  std::size_t compiler_bytes = 0;
  bool simulated = false;  ///< Whether the device is a slow simulator.
  /// Whether barriers are the hardware's own, rather than loops over the items of a group.
  bool native_barriers = false;
  /// Whether groups take their tiles out of order, so that tests meet groups that have stalled.
  bool stalls_groups = false;
  bool runs_gpu_forms = true;  ///< Whether a CPU gets them right, when a test forces them onto it.
  bool vectorises_items = false;  ///< Whether a CPU's driver vectorises well across work-items.
  bool clang_builtins = false;    ///< Whether clang's built-ins and loop pragmas may be used.
  bool optimises = true;          ///< Whether the compiler may inline and optimise.
  bool needs_flush = false;       ///< Whether queued work may wait until the queue is flushed.
  bool slow_erfc = false;         ///< Whether Kiln's own float `erfc` beats a GPU driver's.
  // `Target` explains these four.
  bool faulty_vectors = false;
  bool inverts_loops = false;
  bool reorders_loops = false;
  bool drops_member_stores = false;
  /// The build option that limits an item's registers, up to its number. Empty if there is none.
  std::string_view register_option;
  /// Tensor cores: none, those that a warp drives, or also those of a team of four warps.
  enum class MatrixUnits { none, warps, teams } matrix_units = MatrixUnits::none;
  std::size_t vector_bytes = 16;  ///< Of a CPU's vector registers.
  Tuning tuning;
};

/// With the default of every knob. Throws `UnsupportedError` for a device that has a `refusal_of`.
DeviceTraits read_traits(const ocl::Device& device);

const DeviceTraits& traits_of(const Executor& executor);

/// An executor that takes its device to be as `traits` says, so that tests can force every form of
/// a skeleton onto any device.
Executor make_executor(const ocl::Device& device, const DeviceTraits& traits,
                       const Settings& settings = read_settings());

}  // namespace kiln::detail
