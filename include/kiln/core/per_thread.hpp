// Variables of each thread that both the library and the headers' inline code use.
#pragma once

// KILN_DETAIL_PER_THREAD(Type, name) declares `Type& name()`, and KILN_DETAIL_DEFINE_PER_THREAD
// defines it in one file. A DLL cannot export a thread-local, so on Windows the access is a call.
#ifdef _WIN32
#define KILN_DETAIL_PER_THREAD(Type, name) Type& name() noexcept
#define KILN_DETAIL_DEFINE_PER_THREAD(Type, name)     \
  static constinit thread_local Type name##_object{}; \
  Type& name() noexcept { return name##_object; }     \
  static_assert(true)
#else
#define KILN_DETAIL_PER_THREAD(Type, name)               \
  extern constinit thread_local Type name##_object;      \
  inline auto& name() noexcept { return name##_object; } \
  static_assert(true)
#define KILN_DETAIL_DEFINE_PER_THREAD(Type, name) \
  constinit thread_local Type name##_object {}
#endif
