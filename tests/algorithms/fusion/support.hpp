// What the tests of fuse share.
#pragma once

#include <cstdint>

#include <kiln/kiln.hpp>

#include "algorithms/fusion/launcher.hpp"
#include "tests/support/executors.hpp"
#include "tests/support/random.hpp"

namespace kiln::test {

using Word = std::uint32_t;
using Words = Buffer<Word>;
using Floats = Buffer<float>;

/// The launches that `body` takes in a scope. No fused kernel may fail.
template <class Body>
std::size_t fused_launches(const Executor& executor, const Body& body) {
  const std::size_t failures = detail::fusion::failed_fusions();
  const std::size_t before = executor.stats().launches;
  fuse(body);
  CHECK(detail::fusion::failed_fusions() == failures);
  return executor.stats().launches - before;
}

/// The launches of one fused fold of many elements.
inline std::size_t launches_of_a_fold(const Executor& executor) {
  const detail::DeviceTraits& device = detail::traits_of(executor);
  return device.device_fence || (device.coherent && !device.gpu) ? 1 : 2;
}

/// An executor in the GPU's form whose groups wait for each other, as a CPU's threads can.
inline Executor& with_grid_barrier() {
  static Executor made = [] {
    detail::DeviceTraits traits = traits_for(Form::gpu);
    if (!detail::traits_of(default_executor()).gpu) {
      traits.group_progress = true;
      traits.compute_units = 5;  // More than may run at once.
      traits.max_group_size = 64;
    }
    return detail::make_executor(default_executor().device(), traits);
  }();
  return made;
}

/// Calls `body(Executor&)` in the device's own form and, with a barrier across groups, the GPU's.
template <class Body>
void in_both_forms(const Body& body) {
  for_each_form({Form::native}, body);
  if (detail::traits_of(default_executor()).gpu) return;
  INFO("form: with a grid barrier");
  body(with_grid_barrier());
}

}  // namespace kiln::test
