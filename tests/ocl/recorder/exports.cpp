// Defines every entry point, with the signature that <CL/cl.h> gives it.
#ifdef _WIN32
#define NOMINMAX 1
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <atomic>
#include <cstring>

#include "tests/ocl/recorder/call.hpp"

namespace kiln::test {
namespace {

template <class R, class... Args>
Word invoke(void* function, std::span<const Word> args) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    const auto typed = reinterpret_cast<R (*)(Args...)>(function);
    if constexpr (std::is_void_v<R>) {
      typed(from_word<Args>(args[I])...);
      return Word{0};
    } else {
      return to_word(typed(from_word<Args>(args[I])...));
    }
  }
  (std::index_sequence_for<Args...>());
}

}  // namespace

template <class R, class... Args>
R intercept(const char* name, Args... args) {
  Word words[] = {to_word(args)...};
  constexpr bool is_status[] = {std::is_same_v<Args, cl_int*>...};
  return from_word<R>(record({name, words, std::is_same_v<R, cl_int>,
                              is_status[sizeof...(Args) - 1], invoke<R, Args...>}));
}

namespace {

// The extensions' entry points that count references. Those of cl_khr_command_buffer are the same
// in every version.
constexpr const char* extension_names[] = {"clCreateCommandBufferKHR", "clRetainCommandBufferKHR",
                                           "clReleaseCommandBufferKHR", "clEnqueueCommandBufferKHR",
                                           "clCreateBufferNV"};
std::atomic<void*> extension_entries[std::size(extension_names)];

template <std::size_t Index, class R, class... Args>
R extension(Args... args) {
  return intercept<R>(extension_names[Index], args...);
}

}  // namespace

Word intercept_extension(std::string_view name, Word real) {
  using Buffer = _cl_command_buffer_khr*;
  const Word ours[] = {
      to_word(extension<0, Buffer, cl_uint, const cl_command_queue*, const cl_ulong*, cl_int*>),
      to_word(extension<1, cl_int, Buffer>), to_word(extension<2, cl_int, Buffer>),
      to_word(extension<3, cl_int, cl_uint, cl_command_queue*, Buffer, cl_uint, const cl_event*,
                        cl_event*>),
      to_word(extension<4, cl_mem, cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                        cl_int*>)};
  for (std::size_t i = 0; i < std::size(ours); ++i) {
    if (name != extension_names[i] || real == 0) continue;
    extension_entries[i] = from_word<void*>(real);
    return ours[i];
  }
  return real;
}

void* real_entry(const char* name) {
  for (std::size_t i = 0; i < std::size(extension_names); ++i) {
    if (std::string_view(name) == extension_names[i]) return extension_entries[i];
  }
#ifdef _WIN32
  static const HMODULE library = ::LoadLibraryW(L"OpenCL.dll");
  return reinterpret_cast<void*>(::GetProcAddress(library, name));
#else
  static void* const library = ::dlsym(RTLD_NEXT, "clGetPlatformIDs") != nullptr
                                   ? RTLD_NEXT
                                   : ::dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? ::dlsym(library, name) : nullptr;
#endif
}

Word Call::forward() const {
  void* const function = real_entry(name.data());
  return function != nullptr ? invoke(function, args) : refuse(CL_PLATFORM_NOT_FOUND_KHR);
}

Word Call::refuse(cl_int status) const {
  if (returns_status) return to_word(status);
  if (ends_in_status && args.back() != 0) *from_word<cl_int*>(args.back()) = status;
  return 0;
}

Word Call::answer(const void* value, std::size_t size) const {
  const std::span<const Word> last = args.last(3);
  if (last[1] != 0 && last[0] < size) return refuse(CL_INVALID_VALUE);
  if (last[1] != 0) std::memcpy(from_word<void*>(last[1]), value, size);
  if (last[2] != 0) *from_word<std::size_t*>(last[2]) = size;
  return CL_SUCCESS;
}

}  // namespace kiln::test

// Only a friend of a class template can define a function without spelling out its parameters.
#define KILN_ENTRY(name)                                                             \
  template <class>                                                                   \
  struct Define_##name;                                                              \
  template <class R, class... Args>                                                  \
  struct Define_##name<R(Args...)> {                                                 \
    friend R name(Args... args) { return kiln::test::intercept<R>(#name, args...); } \
  };                                                                                 \
  template struct Define_##name<decltype(name)>;                                     \
  [[gnu::used]] static const auto emit_##name = &name;
#include "runtime/ocl/entry_points.inc"
