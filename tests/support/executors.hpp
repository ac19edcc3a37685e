// Executors that force each form of the skeletons onto the default device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>

#include <kiln/exec/executor.hpp>

#include "runtime/exec/device_traits.hpp"
#include "tests/support/drivers.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {

enum class Form {
  native,        ///< What users get on this device.
  cpu_widened,   ///< The CPU skeletons, on explicit vector types.
  cpu_scalar,    ///< The CPU skeletons, not widened.
  gpu,           ///< The GPU skeletons.
  gpu_group_64,  ///< The GPU skeletons through local memory, in groups of at most 64.
  gpu_group_1,   ///< The same, in groups of one.
};

inline const char* name_of(Form form) {
  constexpr const char* names[] = {"native", "cpu_widened",  "cpu_scalar",
                                   "gpu",    "gpu_group_64", "gpu_group_1"};
  return names[static_cast<int>(form)];
}

/// The default device's traits, changed so that `form` runs.
inline detail::DeviceTraits traits_for(Form form) {
  detail::DeviceTraits traits = detail::traits_of(default_executor());
  if (form == Form::native) return traits;
  if (form >= Form::gpu && !traits.runs_gpu_forms) {
    report_skip("this driver miscompiles the GPU forms, so a CPU form runs in their place");
    form = Form::cpu_scalar;
  }
  traits.tuning = {};
  traits.gpu = form >= Form::gpu;
  if (form != Form::cpu_widened) {
    traits.lanes = 1;
  } else if (traits.lanes == 1) {
    traits.lanes = 8;
  }
  // A CPU's own fences and memory reach all its threads and the host.
  if (form == Form::gpu && !detail::traits_of(default_executor()).gpu) {
    traits.device_fence = traits.mailbox = true;
  }
  if (form >= Form::gpu_group_64) {
    traits.device_fence = traits.mailbox = false;
    const std::size_t limit = form == Form::gpu_group_64 ? 64 : 1;
    traits.stalls_groups = true;
    traits.group_form = detail::DeviceTraits::GroupForm::local_memory;
    traits.max_group_size = std::min(traits.max_group_size, limit);
    for (std::size_t& size : traits.max_item_sizes) size = std::min(size, limit);
  }
  return traits;
}

/// The executor of `form`. All cases of a program share it, and so its kernels.
inline Executor& executor(Form form) {
  if (form == Form::native) return default_executor();
  static std::optional<Executor> made[static_cast<int>(Form::gpu_group_1) + 1];
  auto& slot = made[static_cast<int>(form)];
  if (!slot) slot = detail::make_executor(default_executor().device(), traits_for(form));
  return *slot;
}

/// Calls `body(Executor&)` in each of `forms`. A failure names its form.
template <class Body>
void for_each_form(std::initializer_list<Form> forms, const Body& body) {
  for (const Form form : forms) {
    INFO("form: " << name_of(form));
    body(executor(form));
  }
}

/// Calls `body(Executor&)` in every form, which builds each of its kernels up to five times.
template <class Body>
void for_each_form(const Body& body) {
  for_each_form(
      {Form::cpu_widened, Form::cpu_scalar, Form::gpu, Form::gpu_group_64, Form::gpu_group_1},
      body);
}

/// Whether the device is Oclgrind, which interprets kernels some thousand times slower than PoCL.
inline bool simulated() {
  return detail::traits_of(default_executor()).driver == detail::DeviceTraits::Driver::oclgrind;
}

/// Whether the device has doubles. If not, it reports that the caller leaves those out.
inline bool has_doubles() {
  const bool has = detail::traits_of(default_executor()).fp64;
  if (!has) report_skip("the device has no doubles");
  return has;
}

/// Whether the device can compute with a `T`. If not, it reports so.
template <class T>
bool computes() {
  return !std::is_same_v<T, double> || has_doubles();
}

/// `full` on a real device, and `small` under Oclgrind.
inline std::size_t sized(std::size_t full, std::size_t small) { return simulated() ? small : full; }

}  // namespace kiln::test
