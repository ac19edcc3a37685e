// Checks and binds the arguments of a raw kernel, and queues it.
#include "kernels/module/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include <boost/container/small_vector.hpp>

#include <kiln/core/error.hpp>
#include <kiln/ocl/image.hpp>
#include <kiln/ocl/sampler.hpp>

#include "kernels/module/checks.hpp"
#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {
namespace {

template <class T>
using PerArgument = boost::container::small_vector<T, 16>;

const Span& span_in(const KernelArgument& argument) {
  return *static_cast<const Span*>(argument.object);
}

std::string declaration_of(const KernelParameters& kernel) {
  std::vector<std::string_view> parameters;
  for (const KernelParameter& parameter : kernel.parameters) {
    parameters.emplace_back(parameter.declaration.empty() ? std::string_view("?")
                                                          : parameter.declaration);
  }
  return fmt::format("{}({})", kernel.name, fmt::join(parameters, ", "));
}

void check_arguments(const Executor& executor, const KernelParameters& kernel,
                     std::span<const KernelArgument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    throw UsageError(fmt::format("The kernel {} takes {} argument(s), but was given {}.",
                                 declaration_of(kernel), kernel.parameters.size(),
                                 arguments.size()));
  }
  const std::size_t local_bytes = traits_of(executor).local_memory_bytes;
  std::size_t local_left = local_bytes;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelArgument& argument = arguments[i];
    std::string why = misfit(kernel.parameters[i], argument);
    if (why.empty() && argument.form == KernelArgument::Form::local) {
      if (argument.count > local_left / argument.type->size) {
        why = fmt::format(
            "{} elements of {} are more than is left of the device's {} bytes of "
            "local memory",
            argument.count, argument.type->name, local_bytes);
      }
      local_left -= argument.count * argument.type->size;
    }
    if (why.empty() && argument.form == KernelArgument::Form::image &&
        static_cast<const ocl::RawImage*>(argument.object)->context() != executor.context()) {
      why = "the image belongs to another context; make it with executor.context()";
    }
    if (!why.empty()) {
      throw UsageError(fmt::format("Argument {} of the kernel {} does not fit '{}': {}.", i + 1,
                                   kernel.name, kernel.parameters[i].declaration, why));
    }
  }
}

void check_group(BuiltProgram& program, const std::string& kernel, const Grid& grid) {
  if (!grid.has_group()) return;
  const std::size_t limit = max_group_size(program, kernel);
  const auto& group = grid.group();
  if (group[0] > limit / group[1] / group[2]) {
    throw UsageError(fmt::format(
        "The kernel {} runs in groups of at most {} items on this device, but was given {}.",
        kernel, limit, fmt::join(group.begin(), group.begin() + grid.dimensions(), " x ")));
  }
}

// A kernel's pointer must be the start of a memory object, which a slice gets as a sub-buffer or,
// where the device cannot start one there, as a copy.
class SliceBindings {
 public:
  Storage* bind(const Executor& executor, const Span& span, bool written) {
    if (span.first == 0 || span.count == 0) return span.storage.get();
    for (Slice& slice : slices_) {
      if (slice.span->storage == span.storage && slice.span->byte_offset() == span.byte_offset() &&
          slice.span->bytes() == span.bytes()) {
        slice.written = slice.written || written;
        return slice.storage.get();
      }
    }
    StorageHandle storage = sub_storage(*span.storage, span.byte_offset(), span.bytes());
    const bool copied = !storage;
    if (copied) {
      storage = allocate(executor, span.bytes());
      copy_bytes(*span.storage, span.byte_offset(), *storage, 0, span.bytes());
    }
    return slices_.emplace_back(Slice{&span, std::move(storage), copied, written}).storage.get();
  }

  void write_back() const {
    for (const Slice& slice : slices_) {
      if (!slice.copied || !slice.written) continue;
      const Span& span = *slice.span;
      copy_bytes(*slice.storage, 0, *span.storage, span.byte_offset(), span.bytes());
    }
  }

 private:
  struct Slice {
    const Span* span;
    StorageHandle storage;
    bool copied;
    bool written;
  };
  std::vector<Slice> slices_;
};

Argument handle_argument(const void* handle, ConvertedValue& room) {
  std::memcpy(room.data(), &handle, sizeof handle);
  return {.value = room.data(), .size = sizeof handle, .is_handle = true};
}

}  // namespace

const Executor& executor_for_call(const Executor* chosen, std::string_view kernel,
                                  std::span<const KernelArgument> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].form != KernelArgument::Form::memory) continue;
    const StorageHandle& storage = span_in(arguments[i]).storage;
    if (!storage) continue;
    const Executor& own = executor_of(*storage);
    if (chosen != nullptr && own != *chosen) {
      throw UsageError(
          fmt::format("Argument {} of the kernel {} belongs to another executor. Bring it over "
                      "with kiln::copy.",
                      i + 1, kernel));
    }
    chosen = &own;
  }
  return chosen != nullptr ? *chosen : default_executor();
}

void call_kernel(const Executor& executor, BuiltProgram& program, const KernelParameters& kernel,
                 const Grid& grid, std::span<const KernelArgument> arguments, Enqueue queue) {
  check_arguments(executor, kernel, arguments);
  check_group(program, kernel.name, grid);
  if (grid.empty()) return;

  PerArgument<ConvertedValue> rooms(arguments.size());
  PerArgument<Argument> bound(arguments.size());
  SliceBindings slices;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelArgument& given = arguments[i];
    const KernelParameter& parameter = kernel.parameters[i];
    switch (given.form) {
      case KernelArgument::Form::value: bound[i] = value_for(parameter, given, rooms[i]); break;
      case KernelArgument::Form::memory:
        bound[i].memory =
            slices.bind(executor, span_in(given), parameter.writes && device_writes(given.access));
        if (bound[i].memory == nullptr) bound[i] = handle_argument(nullptr, rooms[i]);
        break;
      case KernelArgument::Form::local:
        // OpenCL refuses zero bytes.
        bound[i].size = std::max<std::size_t>(given.count, 1) * given.type->size;
        break;
      case KernelArgument::Form::image:
        bound[i] =
            handle_argument(static_cast<const ocl::RawImage*>(given.object)->native(), rooms[i]);
        break;
      case KernelArgument::Form::sampler:
        bound[i] =
            handle_argument(static_cast<const ocl::Sampler*>(given.object)->native(), rooms[i]);
        break;
      case KernelArgument::Form::hook:
      case KernelArgument::Form::null: bound[i] = handle_argument(nullptr, rooms[i]); break;
    }
  }
  queue({kernel.name, grid.dimensions(), grid.extents(), grid.group()},
        {bound.data(), bound.size()});
  slices.write_back();
}

}  // namespace kiln::detail
