// A shared library that holds Kiln and a global buffer, and returns with work still queued.
#include <kiln/algorithms/transform.hpp>

namespace {
kiln::Buffer<std::uint32_t> counters(std::vector<std::uint32_t>(1 << 18));
}  // namespace

/// Returns the count before this call.
extern "C" std::uint32_t count_up() {
  const std::uint32_t before = counters.get(0);
  for (int i = 0; i < 100; ++i) counters += 1U;
  return before;
}
