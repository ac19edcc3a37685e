// Builds the kernels of a recipe, makes its tables, and launches it.
#include "fft/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <kiln/core/error.hpp>

#include "engine/skeleton.hpp"
#include "runtime/exec/executor_state.hpp"

namespace kiln::detail::fourier {
namespace {

// A CPU offers far more than VkFFT is written for, and its kernels would take minutes to build.
constexpr std::size_t most_cpu_group = 256;
constexpr std::size_t most_cpu_local_bytes = 64 << 10;

Limits limits_of(const Executor& executor) {
  const DeviceTraits& device = traits_of(executor);
  Limits limits = {executor.device().info(ocl::device_info::vendor_id), device.max_group_size,
                   device.max_item_sizes, device.local_memory_bytes};
  if (executor.device().type() == ocl::DeviceType::cpu) {
    limits.group = std::min(limits.group, most_cpu_group);
    limits.local_bytes = std::min(limits.local_bytes, most_cpu_local_bytes);
    limits.vendor = 0;
  }
  for (std::size_t& items : limits.items) items = std::min(items, limits.group);
  return limits;
}

ProgramSource source_for(const Executor& executor, const Recipe::Kernel& kernel) {
  return {.name = "fft",
          .text = kernel.source,
          .options = traits_of(executor).optimises ? "-w" : "-w -cl-opt-disable"};
}

}  // namespace

std::shared_ptr<const Plan> Plan::find(const Executor& executor, const Pass& pass,
                                       const char* algorithm, CallSite site) {
  // The first byte is one that no generated program's key starts with.
  const std::array<std::uint64_t, 7> key = {UINT64_MAX,   pass.outer, pass.length, pass.inner,
                                            pass.inverse, pass.real,  pass.doubles};
  const auto make = [&] {
    std::optional<Recipe> recipe = write_recipe(pass, limits_of(executor));
    if (!recipe || recipe->launches.empty()) {
      throw UnsupportedError(fmt::format(
          "{} cannot transform the length {} in {} on {}: VkFFT has no plan for it. Cut the data "
          "into shorter lengths, or pad them to a power of two.",
          algorithm, pass.length, pass.doubles ? "double" : "float", traits_of(executor).name));
    }
    ProgramSource first = source_for(executor, recipe->kernels[recipe->launches[0].kernel]);
    first.notes = std::make_shared<const Plan>(executor, pass, std::move(*recipe), site);
    return first;
  };
  return std::static_pointer_cast<const Plan>(
      find_program(executor, std::as_bytes(std::span(key)), make, site).notes);
}

Plan::Plan(const Executor& executor, const Pass& pass, Recipe recipe, CallSite site)
    : pass_(pass),
      recipe_(std::move(recipe)),
      programs_(recipe_.kernels.size()),
      tables_(recipe_.buffer_bytes.size()) {
  prepare(executor, site);
  recipe_.preparation.clear();
  for (Recipe::Kernel& kernel : recipe_.kernels) std::string().swap(kernel.source);
  for (std::size_t number = 0; number < tables_.size(); ++number) {
    const auto uses_it = [&](const Recipe::Launch& launch) {
      return std::ranges::count(launch.arguments, number) != 0;
    };
    if (number == recipe_.scratch || std::ranges::none_of(recipe_.launches, uses_it))
      tables_[number] = {};
  }
}

void Plan::prepare(const Executor& executor, CallSite site) {
  ExecutorState& state = executor.detail_state();
  const auto make_table = [&](std::size_t number, ocl::HostMemory contents) {
    const std::size_t bytes = recipe_.buffer_bytes[number];
    state.with_memory({"a table of a Fourier transform", bytes, true}, [&] {
      tables_[number] = ocl::RawBuffer(state.context, bytes, read_write, contents);
    });
  };
  const auto build = [&](std::size_t kernel) {
    programs_[kernel] =
        make_program(executor, source_for(executor, recipe_.kernels[kernel]), false, site);
  };
  for (const auto& step : recipe_.preparation) {
    if (const auto* const fill = std::get_if<Recipe::Fill>(&step)) {
      // A queued launch keeps the buffer that this replaces.
      make_table(fill->buffer, ocl::HostMemory::copy(fill->bytes.data()));
      continue;
    }
    const auto& launch = std::get<Recipe::Launch>(step);
    for (const std::size_t number : launch.arguments) {
      if (!tables_[number]) make_table(number, {});
    }
    build(launch.kernel);
    queue(executor, launch, {}, "fft tables", site);
  }
  for (const Recipe::Launch& launch : recipe_.launches) build(launch.kernel);
}

void Plan::queue(const Executor& executor, const Recipe::Launch& launch, const Memories& memories,
                 const char* label, CallSite site) const {
  SmallVector<_cl_mem*, 6> handles(launch.arguments.size());
  SmallVector<Argument, 6> arguments;
  for (const std::size_t number : launch.arguments) {
    Storage* memory = number == Recipe::complex_data ? memories.complex_data
                      : number == Recipe::real_data  ? memories.real_data
                      : number == recipe_.scratch    ? memories.scratch
                                                     : nullptr;
    if (arguments.empty() && memories.first_input != nullptr) memory = memories.first_input;
    _cl_mem*& handle = handles[arguments.size()] = tables_[number].native();
    arguments.push_back(memory != nullptr
                            ? Argument{.memory = memory}
                            : Argument{.value = &handle, .size = sizeof(void*), .is_handle = true});
  }
  enqueue(executor, *programs_[launch.kernel],
          {recipe_.kernels[launch.kernel].name, 3, launch.global, launch.group, site, 0, label},
          {arguments.data(), arguments.size()});
}

// The first launch reads all the input and no later one does, so it may as well lie elsewhere.
void Plan::run(Storage& in, Storage& out, const char* label, CallSite site) const {
  const Executor& executor = executor_of(out);
  const StorageHandle scratch =
      recipe_.scratch ? allocate(executor, recipe_.buffer_bytes[*recipe_.scratch]) : nullptr;
  const bool to_real = pass_.real && pass_.inverse;
  Memories memories = {&in, to_real ? &in : &out, to_real ? &out : &in, scratch.get()};
  for (const Recipe::Launch& launch : recipe_.launches) {
    queue(executor, launch, memories, label, site);
    memories.first_input = nullptr;
  }
}

}  // namespace kiln::detail::fourier
