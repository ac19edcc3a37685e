// Plans and runs a search for the first index at which a test holds.
#include "algorithms/find/find.hpp"

#include <fmt/core.h>

#include <embedded/algorithms/find/common.hpp>
#include <embedded/algorithms/find/cpu.hpp>
#include <embedded/algorithms/find/gpu.hpp>

#include <kiln/algorithms/find.hpp>
#include <kiln/algorithms/rearrange.hpp>
#include <kiln/core/error.hpp>

#include "engine/chunks.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {

Call plan_find(const Trace& trace, std::size_t n, std::size_t first, const DeviceTraits& device,
               CallSite site) {
  const TuningTable::Find tuning = tuning_for(device).find;
  const std::size_t pack = pack_for(trace, device);
  const std::size_t group = device.gpu ? group_for(device, tuning.group) : 1;
  const std::size_t light_unroll = pack == 1 ? tuning.elements_in_flight : tuning.packs_in_flight;
  const std::size_t unroll = has_loops(trace) ? 1 : light_unroll;
  const std::size_t tile = group * unroll * pack;
  const std::size_t chunk =
      device.gpu ? tile * std::clamp<std::size_t>(
                              n / tile / (tuning.groups_per_unit * device.compute_units), 1,
                              tuning.tiles_per_group)
                 : chunk_for(trace, device, n, tile);
  Call call(trace, {.name = "find",
                    .sources = {embedded::find_common,
                                device.gpu ? embedded::find_gpu : embedded::find_cpu},
                    .hooks = {{"holds", DeclaredHook::packed}},
                    .types = {{"Flag", &type_of<bool>()}},
                    .constants = {{"GROUP", group}, {"UNROLL", unroll}, {"NO_HIT", no_hit}},
                    .pack = pack,
                    .work = n,
                    .sizes = {{Size::elements, n}},
                    .site = site});
  const std::size_t last = std::min(first + find_window, n);
  call.launch("find", divide_up(last - first, chunk), group, first, last, chunk,
              call.scratch(sizeof no_hit, &no_hit));
  return call;
}

std::size_t run_find(const AnyFunction& test, std::size_t n, CallSite site) {
  Trace trace;
  trace_hook(trace, "holds", test);
  const Executor executor = executor_of(trace);
  for (std::size_t first = 0; first < n; first += find_window) {
    std::uint32_t hit = no_hit;
    fit_to_kernels(traits_of(executor), [&](const DeviceTraits& device) {
      Call call = plan_find(trace, n, first, device, site);
      submit(executor, call);
      read_bytes(call.storage(find_result), 0, &hit, sizeof hit, site);
    });
    if (hit != no_hit) return first + hit;
  }
  return n;
}

Runs join_runs(const Runs& a, const Runs& b, std::size_t wanted) {
  const auto& [a_length, a_head, a_tail, a_found] = a;
  const auto& [b_length, b_head, b_tail, b_found] = b;
  const IndexValue zero;
  const auto later = select(b_found < zero, b_found, a_length + b_found);
  const auto across = select(a_tail + b_head >= index_value(wanted), a_length - a_tail, later);
  return kiln::make_tuple(a_length + b_length, select(a_head == a_length, a_head + b_head, a_head),
                          select(b_tail == b_length, a_tail + b_tail, b_tail),
                          select(a_found < zero, across, a_found));
}

void refuse_middle(std::size_t middle, std::size_t size) {
  throw UsageError(
      fmt::format("A rotation cannot start at index {} of {} elements.", middle, size));
}

}  // namespace kiln::detail
