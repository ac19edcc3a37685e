// Measures a plain copy: the driver's own or a kernel, whichever is faster.
#include "bench/harness/copy_limit.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include <kiln/kernels/module.hpp>
#include <kiln/ranges/containers/buffer.hpp>

#include "bench/harness/bench.hpp"
#include "runtime/exec/device_traits.hpp"

namespace bench {
namespace {

double measure_copy(std::size_t bytes_moved, double seconds) {
  const kiln::Executor& executor = kiln::default_executor();
  const auto& device = kiln::detail::traits_of(executor);
  const std::size_t lanes = device.gpu ? 4 : 16;
  static const kiln::Module module = kiln::Module::from_source(
      "kernel void clear(global T* x) { x[get_global_id(0)] = 1; }\n"
      "kernel void copy(global T* to, global const T* from) {\n"
      "  to[get_global_id(0)] = from[get_global_id(0)];\n"
      "}\n",
      {.defines = {{"T", "uint" + std::to_string(lanes)}}});

  // Whole groups of one size, since PoCL compiles again for each size that it meets.
  const std::size_t group = std::min<std::size_t>(device.max_group_size, device.gpu ? 256 : 64);
  const std::size_t bytes = std::min(bytes_moved / 2, device.max_allocation_bytes);
  const std::size_t items = std::max<std::size_t>(bytes / (4 * lanes * group), 1) * group;
  const kiln::Grid grid = kiln::Grid{items}.with_group(group);
  const kiln::Buffer<std::uint32_t> from(items * lanes), to(items * lanes);
  module.kernel("clear")(grid, from);

  const auto time = [&](const auto& queue) {
    Run run(seconds / 2);
    run.time(
        [&] {
          queue();
          executor.finish();
        },
        [] { return true; });
    return run.result().seconds;
  };
  const kiln::Kernel copy = module.kernel("copy");
  const double best =
      std::min(time([&] { copy(grid, to, from); }),
               time([&] { kiln::detail::copy_span(from.detail_span(), to.detail_span()); }));
  return 2 * static_cast<double>(from.detail_span().bytes()) / best;
}

}  // namespace

double copy_rate(std::size_t bytes, double seconds) {
  static std::map<std::size_t, double> rates;
  double& rate = rates[bytes];
  if (rate == 0) rate = measure_copy(bytes, seconds);
  return rate;
}

}  // namespace bench
