// An owned C++ callable that a driver calls later.
#pragma once

#include <concepts>
#include <memory>
#include <utility>

namespace kiln::ocl {

/// Holds any callable, move-only ones too. It may run on a driver's thread, where it must not wait
/// for OpenCL work. If it throws, the program terminates.
template <class... Args>
class Callback {
 public:
  Callback() = default;
  template <std::invocable<Args...> F>
  requires(!std::same_as<F, Callback>) Callback(F f)
      : object_(std::make_shared<F>(std::move(f))),
        call_([](void* object, Args... args) { (*static_cast<F*>(object))(args...); }) {}

  explicit operator bool() const noexcept { return object_ != nullptr; }
  void operator()(Args... args) const noexcept {
    if (object_) call_(object_.get(), args...);
  }

 private:
  std::shared_ptr<void> object_;
  void (*call_)(void*, Args...) = nullptr;
};

}  // namespace kiln::ocl
