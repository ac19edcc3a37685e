// Typed queries: a key carries the type of its answer.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <kiln/ocl/handle.hpp>

namespace kiln::ocl {

/// A version of OpenCL, of OpenCL C or of an extension.
struct Version {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;

  friend auto operator<=>(const Version&, const Version&) = default;  // NOLINT(*-use-nullptr)
};
/// "3.0", or "0.9.5" if there is a patch level.
std::string to_string(Version version);
std::ostream& operator<<(std::ostream& out, Version version);

/// An extension, feature or built-in kernel with its version.
struct NamedVersion {
  std::string name;
  Version version;
};

/// The query `id` of a `Subject`, answered with a `T` from OpenCL `since` on. A vendor's query is
/// made the same way: `device_info::Key<std::uint32_t>{CL_DEVICE_WARP_SIZE_NV}`.
template <class Subject, class T>
struct Info {
  std::uint32_t id;
  Version since = {1, 2};
};

namespace detail {

/// The bytes of a driver's answer.
using Answer = std::string;

template <class Raw>
Answer query(Raw* raw, std::uint32_t id, Version since);

/// Copies what there is of the answer to `target`.
void copy_answer(std::string_view answer, void* target, std::size_t size);
void decode_to(std::string_view answer, bool& value);
void decode_to(std::string_view answer, Version& value);
void decode_to(std::string_view answer, std::string& value);
void decode_to(std::string_view answer, std::vector<std::string>& value);
void decode_to(std::string_view answer, std::vector<NamedVersion>& value);

template <class T>
T decode(std::string_view answer) {
  T value{};
  if constexpr (requires { decode_to(answer, value); }) {
    decode_to(answer, value);
  } else if constexpr (requires { value.native(); }) {
    value = T::retain(decode<decltype(value.native())>(answer));
  } else if constexpr (requires { value.emplace_back(); }) {
    using Item = typename T::value_type;
    constexpr std::size_t step = std::is_trivially_copyable_v<Item> ? sizeof(Item) : sizeof(void*);
    for (; answer.size() >= step; answer.remove_prefix(step)) value.push_back(decode<Item>(answer));
  } else {
    static_assert(std::is_trivially_copyable_v<T>, "a query's type must be trivially copyable");
    copy_answer(answer, &value, sizeof value);
  }
  return value;
}

}  // namespace detail
}  // namespace kiln::ocl
