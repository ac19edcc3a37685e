// Prints, finds, binds and launches the program of a skeleton.
#include "algorithms/skeleton.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <kiln/algorithms/placement.hpp>
#include <kiln/core/error.hpp>
#include <kiln/ocl/context.hpp>

#include "algorithms/overlap.hpp"
#include "algorithms/program_key.hpp"

namespace kiln::detail {
namespace {

// What kiln_report fills.
struct Fault {
  std::int64_t happened, index, size, site;
};

// A lane's share of the registers of one item on a GPU.
constexpr std::size_t max_pack_bytes = 64;

bool is_streamed(const Resource& r) {
  return r.space == Resource::Space::global && !r.irregular && (r.read || r.written);
}

// Oclgrind cannot run some of what LLVM makes when it inlines or optimises.
bool optimises(const DeviceTraits& device) {
  return device.driver != DeviceTraits::Driver::oclgrind;
}

// Where Kiln's functions were measured to beat the driver's.
std::span<const Builtin> own_math_for(const DeviceTraits& device) {
  static constexpr Builtin functions[] = {Builtin::erfc, Builtin::exp, Builtin::log, Builtin::sin,
                                          Builtin::cos};
  if (!device.gpu && device.lanes > 1) return functions;
  return std::span(functions).first(device.driver == DeviceTraits::Driver::nvidia ? 1 : 0);
}

Target target_of(const Executor& executor) {
  const DeviceTraits& device = traits_of(executor);
  return {.device_name = device.name,
          .widen = !device.gpu,
          .own_math = own_math_for(device),
          .inlines = optimises(device),
          .unroll_in_groups = !device.gpu && device.driver == DeviceTraits::Driver::pocl,
          .group_form = static_cast<Target::GroupForm>(device.group_form),
          .fp64 = device.fp64,
          .int64_atomics = device.int64_atomics,
          .checked = executor.checked(),
          .contract = executor.math() != Executor::Math::exact,
          .max_parameter_bytes = device.max_parameter_bytes};
}

// Warnings about generated code are of no use to users, and some drivers print them.
std::string options_of(const Executor& executor) {
  if (!optimises(traits_of(executor))) return "-w -cl-opt-disable";
  if (executor.math() == Executor::Math::fast) return "-w -cl-fast-relaxed-math";
  return traits_of(executor).rounded_divide ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

std::string register_option(const Skeleton& skeleton, const DeviceTraits& device) {
  if (skeleton.max_registers == 0 || device.driver != DeviceTraits::Driver::nvidia) return "";
  return fmt::format(" -cl-nv-maxrregcount={}", skeleton.max_registers);
}

ProgramSource print(const Recording& recording, const Skeleton& skeleton,
                    const Executor& executor) {
  std::vector<bool> aligned;
  for (const Resource& r : recording.resources) {
    aligned.push_back(is_pack_aligned(r, traits_of(executor)));
  }
  const SkeletonText text = {{skeleton.sources.data(), skeleton.sources.size()},
                             {skeleton.types.data(), skeleton.types.size()},
                             {skeleton.constants.data(), skeleton.constants.size()},
                             skeleton.pack,
                             skeleton.planar};
  auto printed = std::make_shared<PrintedProgram>(
      print_program(recording, text, target_of(executor), aligned));
  return {.name = std::string(skeleton.name),
          .text = std::move(printed->text),
          .options = options_of(executor) + register_option(skeleton, traits_of(executor)),
          .notes = printed};
}

StorageHandle upload(const Executor& executor, const void* data, std::size_t bytes) {
  StorageHandle storage = allocate(executor, bytes);
  write_bytes(*storage, 0, data, bytes);
  return storage;
}

}  // namespace

Executor executor_of(const Trace& trace) {
  const Executor* found = nullptr;
  for (const Resource& resource : trace.recording().resources) {
    if (resource.space != Resource::Space::global || !resource.owner) continue;
    const Executor& executor = executor_of(*static_cast<Storage*>(resource.owner.get()));
    if (found != nullptr && executor != *found) {
      throw UsageError(fmt::format(
          "The buffers of one call belong to two executors, on {} and on {}. Bring them to one "
          "with kiln::copy.",
          traits_of(*found).name, traits_of(executor).name));
    }
    found = &executor;
  }
  return found != nullptr ? *found : default_executor();
}

std::size_t streamed_bytes(const Trace& trace) {
  std::size_t bytes = 0;
  for (const Resource& r : trace.recording().resources) {
    if (is_streamed(r)) bytes += r.count * r.type->size;
  }
  return bytes;
}

bool has_loops(const Trace& trace) {
  return std::ranges::any_of(trace.recording().tape, [](const Node& node) {
    return node.op == Op::begin_for || node.op == Op::begin_loop;
  });
}

std::size_t pack_for(const Trace& trace, const DeviceTraits& device, std::size_t value_size) {
  if (!device.gpu) return device.lanes;
  if (has_loops(trace)) return 1;
  std::size_t lanes = 1;
  for (const Resource& r : trace.recording().resources) {
    if (!is_streamed(r)) continue;
    lanes = std::max(lanes, std::size_t{16} >> std::countr_zero(r.type->size | 16));
    value_size = std::max(value_size, r.type->size);
  }
  return std::min(lanes, std::bit_floor(std::max<std::size_t>(max_pack_bytes / value_size, 1)));
}

SkeletonProgram::SkeletonProgram(const Executor& executor, Trace& trace, const Skeleton& skeleton)
    : executor_(executor), recording_(trace.recording()), site_(skeleton.site) {
  resolve_overlap(recording_, skeleton);
  const ProgramKey key = program_key(recording_, skeleton, executor);
  program_ = find_program(
      executor, {key.data(), key.size()}, [&] { return print(recording_, skeleton, executor); },
      site_);
  note_source(*program_.program);

  if (const auto& spilled = layout().spilled; !spilled.empty()) {
    std::vector<std::uint64_t> words(spilled.size());
    for (std::size_t k = 0; k < words.size(); ++k) std::memcpy(&words[k], scalar(spilled[k]), 8);
    spill_ = upload(executor, words.data(), 8 * words.size());
  }
}

const PrintedProgram& SkeletonProgram::layout() const {
  return *static_cast<const PrintedProgram*>(program_.notes.get());
}

const void* SkeletonProgram::scalar(Binding binding) const {
  if (binding.what == Binding::What::slot) return &recording_.slots[binding.number].bits;
  const Resource& resource = recording_.resources[binding.number];
  return binding.what == Binding::What::offset ? &resource.first : &resource.count;
}

Argument SkeletonProgram::bind(Binding binding, std::size_t group_items) {
  if (binding.is_scalar()) {
    const bool slot = binding.what == Binding::What::slot;
    return {.value = scalar(binding),
            .size = slot ? size_of(recording_.slots[binding.number].kind) : sizeof(std::int64_t)};
  }
  if (binding.what == Binding::What::spill) return argument(*spill_);
  if (binding.what == Binding::What::fault) {
    constexpr Fault none = {};
    fault_ = upload(executor_, &none, sizeof none);
    return argument(*fault_);
  }
  Resource& resource = recording_.resources[binding.number];
  if (resource.space == Resource::Space::handle) {
    if (resource.context != executor_.context().native()) {
      throw UsageError(
          "An image or sampler belongs to another context than the kernel. Make it with the "
          "executor's: executor.context().");
    }
    return {.value = &resource.first, .size = sizeof(void*), .is_handle = true};
  }
  if (resource.space == Resource::Space::local) {
    return {.size = group_items * resource.type->size};
  }
  if (!resource.owner) resource.owner = allocate(executor_, 0);
  return argument(*static_cast<Storage*>(resource.owner.get()));
}

void SkeletonProgram::launch(Launch launch, std::span<const Argument> own) {
  const auto [x, y, z] = launch.group;
  const std::vector<Binding>& parameters = layout().parameters;
  SmallVector<Argument, 32> arguments(parameters.size() + own.size(),
                                      boost::container::default_init);
  // Made in place, since a copy would have to wait for the stores of the members.
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    new (&arguments[k]) Argument(bind(parameters[k], x * y * z));
  }
  std::ranges::copy(own, arguments.data() + parameters.size());
  launch.site = site_;
  launch.bytes_moved = std::exchange(bytes_moved_, 0);
  enqueue(executor_, *program_.program, launch, {arguments.data(), arguments.size()});
  if (fault_) throw_if_faulted(launch.kernel);
}

void SkeletonProgram::throw_if_faulted(std::string_view kernel) {
  Fault fault = {};
  read_bytes(*fault_, 0, &fault, sizeof fault);
  if (fault.happened == 0) return;
  const CallSite exact = recording_.sites[fault.site];
  const CallSite site = exact.file != nullptr ? exact : site_;
  throw UsageError(
      fmt::format("{}Index {} is out of range for {} elements, in the kernel {}. That access "
                  "touched no memory.",
                  site.file != nullptr ? fmt::format("{}:{}: ", site.file, site.line) : "",
                  fault.index, fault.size, kernel));
}

}  // namespace kiln::detail
