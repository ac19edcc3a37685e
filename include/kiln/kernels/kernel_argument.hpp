// What can be passed to a raw kernel, and its type-erased form.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <type_traits>

#include <kiln/core/element.hpp>
#include <kiln/engine/grid.hpp>
#include <kiln/engine/span.hpp>
#include <kiln/kernels/hooks.hpp>

namespace kiln {

namespace ocl {
class RawImage;
class Sampler;
}  // namespace ocl

/// The argument of a `local T*` parameter: room for `count` elements in each work-group.
template <Element T>
class LocalMemory {
 public:
  using value_type = T;
  explicit LocalMemory(detail::Count count) : count_(count.value) {}
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  std::size_t count_;
};

namespace detail {

/// Points into the caller's argument.
struct KernelArgument {
  enum class Form { value, memory, local, image, sampler, null, hook };

  Form form;
  const Type* type = nullptr;    ///< Of the value or of one element.
  const void* object = nullptr;  ///< The value, `Span`, image, sampler or hook.
  std::size_t count = 0;         ///< Of local elements.
  Access access = read_write;
  AnyHook (*hook)(const void* object) = nullptr;
};

template <class T>
inline constexpr bool is_local_memory = false;
template <class T>
inline constexpr bool is_local_memory<LocalMemory<T>> = true;

template <class T>
KernelArgument kernel_argument(const T& argument) {
  using Form = KernelArgument::Form;
  if constexpr (requires { argument.detail_span(); }) {
    const Span& span = argument.detail_span();
    return {Form::memory, span.type, &span, 0, T::access};
  } else if constexpr (HookArgument<T>) {
    const auto erase = [](const void* hook) { return static_cast<const T*>(hook)->detail_hook(); };
    return {.form = Form::hook, .object = &argument, .hook = erase};
  } else if constexpr (is_local_memory<T>) {
    return {Form::local, &type_of<typename T::value_type>(), nullptr, argument.size()};
  } else if constexpr (std::is_convertible_v<const T*, const ocl::RawImage*>) {
    return {Form::image, nullptr, static_cast<const ocl::RawImage*>(&argument), 0, T::access};
  } else if constexpr (std::same_as<T, ocl::Sampler>) {
    return {Form::sampler, nullptr, &argument};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {Form::null};
  } else if constexpr (std::is_enum_v<T>) {
    return {Form::value, &type_of<std::underlying_type_t<T>>(), &argument};
  } else if constexpr (Element<T>) {
    return {Form::value, &type_of<T>(), std::addressof(argument)};
  } else {
    static_assert(Element<T>,
                  "A raw kernel takes buffers, slices, element values, LocalMemory, images and "
                  "samplers. Copy a host range or an expression into a kiln::Buffer, and declare "
                  "a struct with KILN_STRUCT. A lambda or a view goes through kiln::hooks.");
    return {Form::null};
  }
}

}  // namespace detail
}  // namespace kiln
