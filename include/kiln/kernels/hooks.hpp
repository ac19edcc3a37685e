// Lambdas and lazy ranges as arguments of a module's kernel, which calls them by name.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <kiln/kernels/mixing.hpp>

namespace kiln {
namespace detail {

/// A hook with its types erased. It points into the caller's argument.
struct AnyHook {
  std::string_view name;
  std::optional<AnyFunction> function = {};
  std::optional<AnyRange> range = {};
  bool stores = false;  ///< Whether the range is an output.
};

template <class R, bool Stores>
struct RangeHook {
  [[nodiscard]] AnyHook detail_hook() const {
    if constexpr (Stores) {
      return {.name = name, .range = AnyRange::output(range), .stores = true};
    } else {
      return {.name = name, .range = AnyRange::input(range)};
    }
  }

  std::string name;
  R range;
};

template <class Signature, class F>
struct FunctionHook {
  [[nodiscard]] AnyHook detail_hook() const {
    return {.name = name, .function = AnyFunction::of<Signature>(function)};
  }

  std::string name;
  F function;
};

template <class Signature>
inline constexpr bool is_hook_signature = false;
template <class R, class... P>
inline constexpr bool is_hook_signature<R(P...)> = (std::is_void_v<R> ||
                                                    Element<R>)&&(Element<P>&&...);

template <class T>
concept HookArgument = requires(const T& argument) {
  argument.detail_hook();
};

}  // namespace detail

/// Arguments for a `Kernel` whose parameters start with `KILN_PARAMS`. They may stand anywhere
/// among its other arguments. Each also defines the type `<name>_type`: of its elements, or of its
/// result.
namespace hooks {

/// In the kernel, `name(i)` is the element at `i`, and `name_size` is the number of elements.
template <DeviceRange R>
[[nodiscard]] auto input(std::string name, R&& range) {
  return detail::RangeHook<detail::Held<R>, false>{std::move(name),
                                                   detail::hold(std::forward<R>(range))};
}

/// In the kernel, `name(i, value)` stores an element, and `name_size` is the number of elements.
template <OutputRange R>
[[nodiscard]] auto output(std::string name, R&& range) {
  return detail::RangeHook<detail::Held<R>, true>{std::move(name),
                                                  detail::hold(std::forward<R>(range))};
}

/// In the kernel, `name(...)` calls `f`, which may capture buffers and scalars. With the signature
/// `T(T, T)`, the group primitives come with it, as in `kiln_group_reduce_name`.
template <class Signature, std::copy_constructible F>
[[nodiscard]] auto function(std::string name, F f) {
  static_assert(detail::is_hook_signature<Signature>,
                "Give a signature such as float(float, int), whose result is void or an element "
                "type, and whose parameters are element types passed by value.");
  return detail::FunctionHook<Signature, F>{std::move(name), std::move(f)};
}

}  // namespace hooks
}  // namespace kiln
