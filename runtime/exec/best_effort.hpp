// For destructors and optional work, which have nobody to report a failure to.
#pragma once

#include <exception>

namespace kiln::detail {

/// Says whether `f` returned without throwing.
template <class F>
bool best_effort(const F& f) noexcept {
  try {
    f();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

/// The same with a second try, for waits that memory must not be freed without.
template <class F>
bool insist(const F& f) noexcept {
  if (best_effort(f)) return true;
  return best_effort(f);
}

}  // namespace kiln::detail
