// The C API as the wrapper's own code calls it: KILN_CL(clFlush)(queue) throws on failure.
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

#include <kiln/ocl/context.hpp>

namespace kiln::ocl::detail {

/// The loader's entry points; null where it has none.
struct Api {
#define KILN_ENTRY(name) decltype(&::name) name = nullptr;
#include "runtime/ocl/entry_points.inc"
};
const Api& api();

[[noreturn]] void throw_missing(const char* call);
std::string failure_message(int status, const char* call, std::string_view subject);

/// An entry point with the words that its errors need.
template <class Function>
struct Entry {
  Function function;
  const char* name;
  std::string_view subject = {};

  /// The same, with errors that end in "for <text>".
  [[nodiscard]] Entry about(std::string_view text) const { return {function, name, text}; }
  void check(cl_int status) const { ocl::check(status, name, subject); }

  template <class... Args>
  auto unchecked(Args... args) const {
    if (function == nullptr) throw_missing(name);
    return function(args...);
  }
  template <class... Args>
  void operator()(Args... args) const {
    check(unchecked(args...));
  }
  /// For a call that returns a new object and puts its status in a last parameter.
  template <class... Args>
  [[nodiscard]] auto create(Args... args) const {
    cl_int status = CL_SUCCESS;
    auto* const raw = unchecked(args..., &status);
    check(status);
    return Handle<std::remove_reference_t<decltype(*raw)>>::adopt(raw);
  }
  /// For a clGet...Info call, whose last three parameters receive the answer.
  template <class... Args>
  [[nodiscard]] Answer ask(Args... args) const {
    std::size_t size = 0;
    (*this)(args..., std::size_t{0}, nullptr, &size);
    Answer answer(size, '\0');
    if (size != 0) (*this)(args..., size, answer.data(), nullptr);
    return answer;
  }
  /// The same in one call, for an answer of known size.
  template <class T, class... Args>
  [[nodiscard]] T get(Args... args) const {
    T value{};
    (*this)(args..., sizeof value, &value, nullptr);
    return value;
  }
};

#define KILN_CL(name) \
  (::kiln::ocl::detail::Entry<decltype(&::name)>{::kiln::ocl::detail::api().name, #name})

// The version of OpenCL behind an object: its driver's, or the loader's if that is older. A loader
// has its entry points whatever its drivers have, so a newer call must be gated on this.
Version version_of(cl_platform_id platform);
Version version_of(cl_device_id device);
Version version_of(cl_context context);
Version version_of(cl_command_queue queue);
Version version_of(cl_mem memory);
Version version_of(cl_sampler sampler);
Version version_of(cl_program program);
Version version_of(cl_kernel kernel);
Version version_of(cl_event event);

/// Throws `UnsupportedError` about `feature` if `found` is older than `needed`.
void need_version(Version found, Version needed, std::string_view feature);
/// Throws `UnsupportedError` unless one of the context's devices has all of `needed`.
void need_capability(const Context& context, Capability needed);

template <class Wrapper>
auto natives(const std::vector<Wrapper>& objects) {
  std::vector<decltype(objects[0].native())> raw;
  raw.reserve(objects.size());
  for (const Wrapper& object : objects) raw.push_back(object.native());
  return raw;
}

template <class Wrapper, class Raw>
std::vector<Wrapper> adopt_all(const std::vector<Raw*>& raw) {
  std::vector<Handle<Raw>> handles;
  handles.reserve(raw.size());
  for (Raw* one : raw) handles.push_back(Handle<Raw>::adopt(one));
  return {std::make_move_iterator(handles.begin()), std::make_move_iterator(handles.end())};
}

// OpenCL takes a list as a count and a pointer, which must be null if the list is empty.
template <class T>
cl_uint count_of(const std::vector<T>& list) {
  return static_cast<cl_uint>(list.size());
}
template <class T>
const T* data_of(const std::vector<T>& list) {
  return list.empty() ? nullptr : list.data();
}

/// Keys and values in a row, ended by zero.
template <class T>
std::vector<T> property_list(const Properties& properties) {
  std::vector<T> list;
  for (const auto& [key, value] : properties) {
    list.insert(list.end(), {static_cast<T>(key), static_cast<T>(value)});
  }
  list.push_back(0);
  return list;
}

/// Such a list that also names the platform.
std::vector<cl_context_properties> context_properties(const Platform& platform,
                                                      Properties properties);

/// For a wait that memory must not be freed without, and whose failure nobody can be told of. A
/// call that fails may not have waited, so it gets a second try. Says whether either succeeded.
template <class Function, class... Args>
bool wait_with_retry(Function* function, Args... args) noexcept {
  if (function(args...) == CL_SUCCESS) return true;
  return function(args...) == CL_SUCCESS;
}

/// Registers a callback that the driver calls once, when it destroys `raw`.
template <class Function, class Raw>
void call_on_destroy(Entry<Function> entry, Raw* raw, Callback<> callback) {
  auto owned = std::make_unique<Callback<>>(std::move(callback));
  const auto run = [](Raw*, void* data) {
    (*std::unique_ptr<Callback<>>(static_cast<Callback<>*>(data)))();
  };
  entry(raw, +run, owned.get());
  [[maybe_unused]] const auto* const now_the_drivers = owned.release();
}

}  // namespace kiln::ocl::detail
