// An object for each thread, which may still be used while the thread ends.
#pragma once

#include <utility>

namespace kiln::detail {

/// This thread's `T`, made on first use. A global's destructor that comes after the thread's own
/// objects gets a new one. A plain `thread_local` would also be freed by MinGW before its
/// destructor.
template <class T>
T& thread_owned() {
  static constinit thread_local T* object = nullptr;
  if (object == nullptr) [[unlikely]] {
    struct Cleaner {
      ~Cleaner() { delete std::exchange(object, nullptr); }
    };
    [[maybe_unused]] static thread_local const Cleaner cleaner;
    object = new T;
  }
  return *object;
}

}  // namespace kiln::detail
