// Describes an executor to the printer, and chooses the build options.
#include "engine/printing.hpp"

#include <fmt/core.h>

#include "engine/primitives/primitives.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail {
namespace {

// Where Kiln's functions were measured to beat the driver's.
std::span<const Builtin> own_math_for(const DeviceTraits& device) {
  static constexpr Builtin functions[] = {Builtin::erfc, Builtin::exp, Builtin::log, Builtin::sin,
                                          Builtin::cos};
  if (!device.gpu && device.lanes > 1) return functions;
  return std::span(functions).first(device.slow_erfc ? 1 : 0);
}

// Warnings about generated code are of no use to users, and some drivers print them.
std::string options_of(const Dialect& dialect) {
  if (!dialect.device.optimises) return "-w -cl-opt-disable";
  if (dialect.math == Executor::Math::fast) return "-w -cl-fast-relaxed-math";
  return dialect.device.rounded_divide ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

std::string register_option(const Skeleton& skeleton, const DeviceTraits& device) {
  if (skeleton.max_registers == 0 || device.register_option.empty()) return "";
  return fmt::format(" {}{}", device.register_option, skeleton.max_registers);
}

}  // namespace

Target target_of(const Dialect& dialect) {
  const DeviceTraits& device = dialect.device;
  return {.device_name = device.name,
          .widen = !device.gpu,
          .own_math = own_math_for(device),
          .faulty_vectors = device.faulty_vectors,
          .inlines = device.optimises,
          .clang_extensions = !device.gpu && device.clang_builtins,
          .states_group_size = device.gpu || !device.slow_binaries,
          .unroll_in_groups = !device.gpu && device.inverts_loops,
          .reorders_loops = device.reorders_loops,
          .drops_member_stores = device.drops_member_stores,
          .ptx = has_native_warps(device),
          .fp64 = device.fp64,
          .int64_atomics = device.int64_atomics,
          .rounded_divide = device.rounded_divide,
          .flushes_subnormals = device.flushes_subnormals,
          .checked = dialect.checked,
          .contract = dialect.math != Executor::Math::exact,
          .relaxed = dialect.math == Executor::Math::fast,
          .max_parameter_bytes = device.max_parameter_bytes};
}

LoweredProgram lower_for(const Dialect& dialect, const Recording& recording) {
  std::vector<Alignment> alignments;
  for (const Resource& r : recording.resources) {
    alignments.push_back(is_pack_aligned(r, dialect.device) ? Alignment::start : Alignment::none);
  }
  LoweredProgram program = lower_program(recording, target_of(dialect), std::move(alignments));
  spare_stack(program, dialect.device);
  return program;
}

ProgramSource print_for(const Dialect& dialect, LoweredProgram& lowered, Skeleton skeleton) {
  const DeviceTraits& device = dialect.device;
  auto variant = std::make_shared<Variant>();
  if (skeleton.adapt != nullptr && lowered.keeps_form()) {
    LoweredProgram general = *lowered.general;
    skeleton.adapt(skeleton, general, device);
  } else if (skeleton.adapt != nullptr) {
    variant->better_form = skeleton.adapt(skeleton, lowered, device);
  }
  if (device.group_stack_bytes != 0) variant->stack = stack_use(lowered, target_of(dialect));
  variant->pack = skeleton.pack;
  variant->constants.assign(skeleton.constants.begin(), skeleton.constants.end());
  const UserSource* const user = skeleton.user_source;
  const std::string user_text = user != nullptr ? user->text() : "";
  std::string options = options_of(dialect) + register_option(skeleton, device);
  Target target = target_of(dialect);
  if (skeleton.uses_sub_groups && has_sub_groups(device)) {
    target.shuffle_preamble = device.sub_groups.preamble;
    if (!device.sub_groups.options.empty())
      options += fmt::format(" {}", device.sub_groups.options);
  }
  if (user != nullptr) {
    skeleton.sources.push_back(user_text);
    options += fmt::format(" {}", user->options());
    variant->user_notes = user->make_notes();
  }
  variant->layout = print_program(lowered,
                                  {{skeleton.sources.data(), skeleton.sources.size()},
                                   {skeleton.hooks.data(), skeleton.hooks.size()},
                                   skeleton.macros,
                                   {skeleton.types.data(), skeleton.types.size()},
                                   variant->constants,
                                   skeleton.pack,
                                   {skeleton.planar.data(), skeleton.planar.size()},
                                   skeleton.writes_through_hooks,
                                   skeleton.tally_bytes,
                                   user != nullptr},
                                  target);
  return {.name = std::string(skeleton.name),
          .text = std::move(variant->layout.text),
          .options = std::move(options),
          .keep_signatures = user != nullptr,
          .notes = variant,
          .specialised = lowered.specialised()};
}

}  // namespace kiln::detail
