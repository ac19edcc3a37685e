// Finds, binds and launches the program of a skeleton.
#include "engine/skeleton_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include <kiln/core/error.hpp>
#include <kiln/ocl/context.hpp>

#include "engine/overlap.hpp"
#include "engine/printing.hpp"
#include "engine/program_key.hpp"
#include "engine/specialise/specialiser.hpp"

namespace kiln::detail {
namespace {

// What kiln_report fills.
struct Fault {
  std::int64_t happened, index, size, site;
};

// What is kept with a key: its general program's variant, and the way to its specialised ones.
struct KeyNotes : Variant {
  std::unique_ptr<Specialiser> specialiser;
};

ProgramSource print_general(const Specialiser::Request& call) {
  LoweredProgram lowered = lower_for(dialect_of(call.executor), call.recording);
  ProgramSource source = print_for(dialect_of(call.executor), lowered, call.skeleton);
  const std::shared_ptr<const Variant> notes = std::make_shared<KeyNotes>(
      KeyNotes{*static_cast<const Variant*>(source.notes.get()),
               call.skeleton.work != 0 ? std::make_unique<Specialiser>(call, lowered) : nullptr});
  source.notes = notes;
  return source;
}

StorageHandle upload(const Executor& executor, const void* data, std::size_t bytes) {
  StorageHandle storage = allocate(executor, bytes);
  write_bytes(*storage, 0, data, bytes);
  return storage;
}

}  // namespace

const Executor* find_executor(const Trace& trace) {
  const Executor* found = nullptr;
  for (const Resource& resource : trace.recording().resources) {
    if (resource.space != Resource::Space::global || !resource.owner) continue;
    const Executor& executor = executor_of(*storage_of(resource));
    if (found != nullptr && executor != *found) {
      throw UsageError(fmt::format(
          "The buffers of one call belong to two executors, on {} and on {}. Bring them to one "
          "with kiln::copy.",
          traits_of(*found).name, traits_of(executor).name));
    }
    found = &executor;
  }
  return found;
}

Executor executor_of(const Trace& trace) {
  const Executor* const found = find_executor(trace);
  return found != nullptr ? *found : default_executor();
}

SkeletonProgram::SkeletonProgram(const Executor& executor, const Trace& trace,
                                 const Skeleton& skeleton, FunctionRef<void(BuiltProgram&)> vet)
    : executor_(executor), recording_(trace.recording()), site_(skeleton.site) {
  if (executor.checked()) recording_.probed.clear();  // So that each call is probed.
  resolve_overlap(recording_, skeleton);
  const ProgramKey key = program_key(recording_, skeleton, executor);
  const Specialiser::Request call = {executor, recording_, skeleton};
  program_ = find_program(
      executor, {key.data(), key.size()}, [&] { return print_general(call); }, site_);
  vet(*program_.program);
  if (const auto& specialiser = static_cast<const KeyNotes&>(variant()).specialiser) {
    CachedProgram special = specialiser->choose(call, *program_.program);
    if (special.program) program_ = std::move(special);
  }
  note_source(source_text(*program_.program));
  if (!layout().tabled.empty() || !layout().spilled.empty()) spill();
}

void SkeletonProgram::spill() {
  std::vector<std::uint64_t> words;
  for (const Node& entry : layout().tabled) {
    words.push_back(entry.op == Op::slot ? recording_.slots[entry.imm].bits : entry.imm);
  }
  for (const Binding binding : layout().spilled)
    std::memcpy(&words.emplace_back(), scalar(binding), 8);
  spill_ = upload(executor_, words.data(), 8 * words.size());
}

const void* SkeletonProgram::scalar(Binding binding) const {
  if (binding.what == Binding::What::slot) return &recording_.slots[binding.number].bits;
  static constexpr std::uint64_t zero = 0;
  if (binding.what == Binding::What::zero) return &zero;
  const Resource& resource = recording_.resources[binding.number];
  return binding.what == Binding::What::offset ? &resource.first : &resource.count;
}

Argument SkeletonProgram::bind(Binding binding, std::size_t group_items) {
  if (binding.is_scalar()) {
    return {.value = scalar(binding), .size = size_of(kind_of_scalar(binding, recording_))};
  }
  if (binding.what == Binding::What::spill) return {.memory = spill_.get()};
  if (binding.what == Binding::What::fault) {
    constexpr Fault none = {};
    fault_ = upload(executor_, &none, sizeof none);
    return {.memory = fault_.get()};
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
  return {.memory = storage_of(resource)};
}

void SkeletonProgram::launch(Launch launch, std::span<const Argument> own) {
  const auto [x, y, z] = launch.group;
  variant().stack.check(x * y * z, traits_of(executor_));
  const std::vector<Binding>& parameters = layout().parameters;
  SmallVector<Argument, 32> arguments(parameters.size() + own.size(),
                                      boost::container::default_init);
  // Made in place, since a copy would have to wait for the stores of the members.
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    new (&arguments[k]) Argument(bind(parameters[k], x * y * z));
  }
  std::ranges::copy(own, arguments.data() + parameters.size());
  launch.site = site_;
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
