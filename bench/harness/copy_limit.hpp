// The rate of a plain copy, which work that is bound by memory is held against.
#pragma once

#include <cstddef>

namespace bench {

/// Bytes per second, read and written together, of a copy on Kiln's device that moves `bytes`.
/// Each size is measured once, for about `seconds`.
double copy_rate(std::size_t bytes, double seconds);

}  // namespace bench
