// Plans a whole kernel. One that never looks at its group is laid out as suits the device.
#include "kernels/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <embedded/kernels/launch.hpp>

#include <kiln/core/error.hpp>
#include <kiln/kernels/launch.hpp>

#include "engine/chunks.hpp"
#include "engine/elementwise/forms.hpp"
#include "engine/elementwise/transform.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"
#include "engine/work_watcher.hpp"

namespace kiln::detail {
namespace {

using Shape = std::array<std::size_t, 3>;

std::size_t volume(const Shape& shape) { return shape[0] * shape[1] * shape[2]; }

bool has_local_arrays(const Recording& recording) {
  return std::ranges::count(recording.resources, Resource::Space::local, &Resource::space) != 0;
}

bool needs_groups(const Recording& recording) {
  return recording.uses_group || has_local_arrays(recording);
}

bool adapt_launch(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device) {
  const bool chunked = skeleton.constant("CHUNKED") != 0;
  const bool tallies =
      (chunked || device.gpu) && !has_local_arrays(*program.recording) &&
      combine_atomics(skeleton, program, device, tuning_for(device).launch.tally_bytes);
  if (!program.hooks.front().obstacle.empty()) skeleton.pack = 1;
  const Facts& facts = program.facts;
  const std::array extents = {facts[Size::grid_x], facts[Size::grid_y], facts[Size::grid_z]};
  const bool better = !chunked && !tallies && skeleton.constant("ROUNDED") != 0 &&
                      share_out(skeleton, program, extents, device);
  if (extents[0].is_literal() && extents[0].value % skeleton.pack == 0)
    skeleton.define({"TAIL", false});
  return better;
}

SmallVector<LaunchSize, 11> sizes_of(const Grid& grid) {
  SmallVector<LaunchSize, 11> sizes = {{Size::elements, grid.extents()[0]}};
  for (std::size_t d = 0; d < 3; ++d) {
    sizes.emplace_back(Size::grid_x + d, grid.extents()[d]);
    if (grid.has_group()) sizes.emplace_back(Size::group_x + d, grid.group()[d]);
  }
  return sizes;
}

// The largest group that divides the grid if `exact`, and else one that wastes few items.
Shape choose_group(const Shape& extents, std::size_t room, bool exact, const DeviceTraits& device) {
  const std::size_t rows = std::bit_ceil(extents[1]) * std::bit_ceil(extents[2]);
  const std::size_t widest =
      device.gpu && !exact ? std::max(tuning_for(device).launch.group_width, room / rows) : room;
  Shape group;
  for (std::size_t d = 0; d < group.size(); ++d) {
    group[d] = std::min({d == 0 ? widest : room, room, device.max_item_sizes[d],
                         exact ? extents[d] : std::bit_ceil(extents[d])});
    while (exact && extents[d] % group[d] != 0) --group[d];
    room /= group[d];
  }
  return group;
}

void check_local_memory(const Recording& recording, std::size_t items, const DeviceTraits& device) {
  double bytes = 0;
  for (const Resource& r : recording.resources) {
    if (r.space != Resource::Space::local) continue;
    bytes += static_cast<double>(r.count == Resource::per_item ? items : r.count) * r.type->size;
  }
  if (bytes > device.local_memory_bytes) {
    throw UnsupportedError(fmt::format(
        "This kernel needs {:.0f} bytes of local memory, and {} has {}. Use smaller local arrays "
        "or a smaller group.",
        bytes, device.name, device.local_memory_bytes));
  }
}

void check_group(const Shape& group, std::size_t limit, const DeviceTraits& device) {
  if (volume(group) > limit ||
      !std::ranges::equal(group, device.max_item_sizes, std::less_equal{})) {
    throw UnsupportedError(fmt::format(
        "A group of {} items is too large: {} runs this kernel in groups of at most {} items, "
        "within {}.",
        fmt::join(group, " x "), device.name, limit, fmt::join(device.max_item_sizes, " x ")));
  }
}

// The call's extents are those of the grid, those of the user's group, and the dimensions.
void lay_out_launch(Call& call, const Built& built, const DeviceTraits& device) {
  const Shape extents = {call.extents[0], call.extents[1], call.extents[2]};
  const Shape given = {call.extents[3], call.extents[4], call.extents[5]};
  const bool chunked = built.form.constant("CHUNKED") != 0;
  const bool exact = built.form.constant("ROUNDED") == 0;
  const std::size_t limit = std::min(built.max_group_size("launch"), device.max_group_size);
  const std::size_t chunk =
      chunked ? chunk_for(call.trace, device, volume(extents), device.lanes)
              : built.form.pack * std::max<std::size_t>(built.form.constant("DEPTH"), 1);
  const std::size_t room =
      std::min({tuning_for(device).launch.group, limit, std::bit_floor(built.safe_group_size)});
  Shape global = {divide_up(extents[0], chunk), extents[1], extents[2]};
  const Shape group = given[0] != 0 ? given
                      : chunked     ? Shape{1, 1, 1}
                                    : choose_group(global, room, exact, device);
  check_group(group, limit, device);
  check_local_memory(call.trace.recording(), volume(group), device);

  for (std::size_t d = 0; d < global.size(); ++d) global[d] = round_up(global[d], group[d]);
  call.steps.push_back(
      {.kernel = "launch",
       .dimensions = static_cast<unsigned>(call.extents[6]),
       .global = global,
       .group = group,
       .arguments = {extents[0], extents[1], extents[2], std::min(chunk, extents[0])}});
}

}  // namespace

Call plan_launch(const Trace& trace, const Grid& grid, const DeviceTraits& device, CallSite site) {
  const Shape& extents = grid.extents();
  const Shape& group = grid.group();
  const bool exact = grid.has_group() || needs_groups(trace.recording());
  if (!exact && grid.dimensions() == 1) {
    return plan_elementwise(trace, extents[0], Overlap::allowed, device, site);
  }
  require_effect(trace.recording());
  check_local_memory(trace.recording(), volume(group), device);
  const bool chunked = !exact && !device.gpu && device.lanes > 1 && extents[0] >= device.lanes;
  Call call(trace, {.name = "launch",
                    .sources = {embedded::launch},
                    .hooks = {{"body", DeclaredHook::packed}},
                    .macros = {.locals = true, .tallies = true},
                    .constants = {{"CHUNKED", chunked}, {"ROUNDED", !exact}, {"TAIL", true}},
                    .pack = chunked ? device.lanes : 1,
                    .may_overlap = true,
                    .runs_hooks_once = true,
                    .writes_through_hooks = true,
                    .work = volume(extents),
                    .sizes = sizes_of(grid),
                    .adapt = adapt_launch,
                    .site = site});
  call.extents = {extents[0], extents[1], extents[2],       group[0],
                  group[1],   group[2],   grid.dimensions()};
  call.lay_out = lay_out_launch;
  return call;
}

void run_launch(Trace& trace, const Grid& grid, CallSite site) {
  const Executor executor = executor_of(trace);
  if (grid.empty()) return;
  if (WorkWatcher* const told = work_watcher()) {
    const auto [x, y, z] = grid.extents();
    const Shape extents = {z, y, x};
    return told->map(trace, std::span(extents).last(grid.dimensions()), site,
                     [&] { run_launch(trace, grid, site); });
  }
  submit(executor, plan_launch(trace, grid, traits_of(executor), site));
}

}  // namespace kiln::detail
