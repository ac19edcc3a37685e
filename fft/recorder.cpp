// Answers VkFFT's calls.
#include "fft/recorder.hpp"

#include <algorithm>
#include <clocale>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace kiln::detail::fourier {
namespace {

Recorder& recorder_of(void* handle) { return *static_cast<Recorder*>(handle); }

template <class T>
cl_int answer_with(void* answer, const T& value) {
  std::memcpy(answer, &value, sizeof value);
  return CL_SUCCESS;
}

}  // namespace

Recorder::Recorder(const Limits& limits)
    : limits_(limits), buffers_{Recipe::complex_data, Recipe::real_data} {}

std::size_t Recorder::number_of(cl_mem buffer) { return *reinterpret_cast<std::size_t*>(buffer); }

cl_int Recorder::device_info(cl_device_id device, cl_device_info key, std::size_t, void* answer,
                             std::size_t*) {
  const Limits& limits = recorder_of(device).limits_;
  switch (key) {
    case CL_DEVICE_VENDOR_ID: return answer_with(answer, limits.vendor);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer_with(answer, limits.group);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer_with(answer, cl_uint{3});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer_with(answer, limits.items);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer_with(answer, cl_ulong{limits.local_bytes});
    default: return CL_INVALID_VALUE;
  }
}

cl_command_queue Recorder::create_queue(cl_context context, cl_device_id, int, cl_int* status) {
  *status = CL_SUCCESS;
  return recorder_of(context).as<cl_command_queue>();
}

cl_mem Recorder::create_buffer(cl_context context, cl_mem_flags, std::size_t bytes,
                               const void* contents, cl_int* status) {
  Recorder& self = recorder_of(context);
  self.recipe.buffer_bytes.push_back(bytes);
  cl_mem made = self.buffer(self.buffers_.emplace_back(self.buffers_.size()));
  *status = contents == nullptr ? CL_SUCCESS
                                : write(self.as<cl_command_queue>(), made, CL_TRUE, 0, bytes,
                                        contents, 0, nullptr, nullptr);
  return made;
}

cl_int Recorder::write(cl_command_queue queue, cl_mem buffer, cl_bool, std::size_t offset,
                       std::size_t bytes, const void* contents, cl_uint, const cl_event*,
                       cl_event*) {
  Recipe& recipe = recorder_of(queue).recipe;
  if (offset != 0 || bytes != recipe.buffer_bytes[number_of(buffer)]) return CL_INVALID_VALUE;
  const auto* const first = static_cast<const std::byte*>(contents);
  recipe.preparation.emplace_back(Recipe::Fill{number_of(buffer), {first, first + bytes}});
  return CL_SUCCESS;
}

cl_program Recorder::create_program(cl_context context, cl_uint, const char** source,
                                    const std::size_t*, cl_int* status) {
  Recorder& self = recorder_of(context);
  self.kernels_.push_back({&self, self.recipe.kernels.size(), {}});
  self.recipe.kernels.push_back({"", *source});
  *status = CL_SUCCESS;
  return reinterpret_cast<cl_program>(&self.kernels_.back());
}

cl_kernel Recorder::create_kernel(cl_program program, const char* name, cl_int* status) {
  const Kernel& kernel = *reinterpret_cast<Kernel*>(program);
  kernel.recorder->recipe.kernels[kernel.number].name = name;
  *status = CL_SUCCESS;
  return reinterpret_cast<cl_kernel>(program);
}

cl_int Recorder::set_argument(cl_kernel kernel, cl_uint position, std::size_t bytes,
                              const void* value) {
  Kernel& own = *reinterpret_cast<Kernel*>(kernel);
  if (bytes != sizeof(cl_mem) || value == nullptr) return CL_INVALID_ARG_VALUE;
  const void* const given = *static_cast<const cl_mem*>(value);
  const std::deque<std::size_t>& buffers = own.recorder->buffers_;
  const auto found =
      std::ranges::find_if(buffers, [&](const std::size_t& number) { return &number == given; });
  if (found == buffers.end()) return CL_INVALID_ARG_VALUE;
  own.arguments.resize(std::max<std::size_t>(own.arguments.size(), position + 1));
  own.arguments[position] = *found;
  return CL_SUCCESS;
}

cl_int Recorder::launch(cl_command_queue queue, cl_kernel kernel, cl_uint, const std::size_t*,
                        const std::size_t* global, const std::size_t* group, cl_uint,
                        const cl_event*, cl_event*) {
  Recorder& self = recorder_of(queue);
  const Kernel& own = *reinterpret_cast<Kernel*>(kernel);
  Recipe::Launch launch = {
      own.number, own.arguments, {global[0], global[1], global[2]}, {group[0], group[1], group[2]}};
  if (self.prepared_) {
    self.recipe.launches.push_back(std::move(launch));
  } else {
    self.recipe.preparation.emplace_back(std::move(launch));
  }
  return CL_SUCCESS;
}

// NOLINTNEXTLINE(cert-dcl50-cpp): VkFFT calls it as it would `sprintf`.
int print_in_c(char* text, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsprintf(text, format, arguments);
  va_end(arguments);
  if (std::strstr(format, "%.") == nullptr && std::strstr(format, "%f") == nullptr) return length;
  // VkFFT prints each float with at least six decimals, and puts a space in a list of numbers.
  constexpr std::size_t least_decimals = 6;
  const std::string_view point = std::localeconv()->decimal_point;
  std::string fixed(text);
  for (std::size_t at = 0; (at = fixed.find(point, at + 1)) != std::string::npos;) {
    const std::size_t after = at + point.size();
    const std::size_t end = std::min(fixed.find_first_not_of("0123456789", after), fixed.size());
    if (end - after >= least_decimals) fixed.replace(at, point.size(), ".");
  }
  std::memcpy(text, fixed.c_str(), fixed.size() + 1);
  return static_cast<int>(fixed.size());
}

}  // namespace kiln::detail::fourier
