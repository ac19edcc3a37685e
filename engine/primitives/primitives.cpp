// Adds primitives to skeletons.
#include "engine/primitives/primitives.hpp"

#include <fmt/core.h>

#include <embedded/codegen/float_atomics.hpp>
#include <embedded/engine/primitives/cascade.hpp>
#include <embedded/engine/primitives/collectives.hpp>
#include <embedded/engine/primitives/compiler.hpp>
#include <embedded/engine/primitives/counters.hpp>
#include <embedded/engine/primitives/device.hpp>
#include <embedded/engine/primitives/grid_barrier.hpp>
#include <embedded/engine/primitives/mailbox.hpp>
#include <embedded/engine/primitives/prefetch.hpp>
#include <embedded/engine/primitives/stretch.hpp>
#include <embedded/engine/primitives/warp.hpp>

#include "runtime/exec/mailbox.hpp"

namespace kiln::detail {
namespace {

// False if the skeleton has that source already.
bool add_once(Skeleton& skeleton, std::string_view source,
              std::initializer_list<NamedConstant> constants = {}) {
  const auto is_same = [&](std::string_view other) { return other.data() == source.data(); };
  if (std::ranges::any_of(skeleton.sources, is_same)) return false;
  skeleton.sources.push_back(source);
  skeleton.constants.insert(skeleton.constants.end(), constants);
  return true;
}

}  // namespace

void add_warps(Skeleton& skeleton, GroupSize size) {
  if (!add_once(skeleton, embedded::primitives_warp, {{"KILN_FULL_WARP", full_warp}})) return;
  // OpenCL does not say which items make a sub-group, so they serve only where the order of a
  // group's items is ours to choose.
  skeleton.uses_sub_groups = size == GroupSize::fixed;
  if (size == GroupSize::any) skeleton.define({"KILN_ANY_GROUP", true});
}

void add_collectives(Skeleton& skeleton, const Operator& op) {
  add_warps(skeleton);
  skeleton.sources.insert(skeleton.sources.end(), {op.source(), embedded::primitives_collectives});
}

void add_counters(Skeleton& skeleton) {
  add_warps(skeleton);
  add_once(skeleton, embedded::primitives_counters);
}

void add_device_sync(Skeleton& skeleton) { add_once(skeleton, embedded::primitives_device); }

void add_grid_barrier(Skeleton& skeleton, bool waits) {
  add_device_sync(skeleton);
  add_once(skeleton, embedded::primitives_grid_barrier, {{"GRID_WAITS", waits}});
}

void add_prefetch(Skeleton& skeleton, const DeviceTraits& device) {
  add_once(skeleton, embedded::primitives_prefetch,
           {{"KILN_CLANG_BUILTINS", device.clang_builtins}});
}

void add_compiler_hints(Skeleton& skeleton, const DeviceTraits& device) {
  // Each item of a tiny group has too many elements to unroll.
  const bool repeats = device.gpu && device.native_barriers && device.max_group_size >= full_warp;
  add_once(skeleton, embedded::primitives_compiler, {{"KILN_REPEATS_CODE", repeats}});
}

void add_real_atomics(Skeleton& skeleton) { add_once(skeleton, embedded::float_atomics); }

void add_mailbox(Skeleton& skeleton) {
  add_once(skeleton, embedded::primitives_mailbox,
           {{"MAILBOX_SLOTS", mailbox_slots},
            {"MAILBOX_WORDS", mailbox_words},
            {"MAILBOX_STAMP", mailbox_stamp}});
}

void add_cascade(Skeleton& skeleton, bool sums, CascadeShape shape, const Operator& op) {
  skeleton.sources.insert(skeleton.sources.end(), {op.source(), embedded::primitives_cascade});
  if (skeleton.constant("LEVELS") != 0) return;
  skeleton.constants.insert(skeleton.constants.end(), {{"SUMS", sums},
                                                       {"LEVEL_BITS", shape.bits},
                                                       {"LEVELS", sums ? shape.levels : 1},
                                                       {"IN_REGISTERS", shape.in_registers}});
}

void add_stretch(Skeleton& skeleton) { add_once(skeleton, embedded::primitives_stretch); }

std::string warps_text() {
  return fmt::format(
      "#ifndef KILN_WARP\n#define KILN_FULL_WARP {}\n#define KILN_ANY_GROUP 1\n{}#endif\n",
      full_warp, embedded::primitives_warp);
}

std::string collectives_text(const Operator& op) {
  return fmt::format("{}\n{}", op.source(), embedded::primitives_collectives);
}

std::string standalone_collectives_text(const Operator& op) {
  return fmt::format(
      "{}#define KILN_PARAMS\n#define KILN_ARGS\n{}#undef KILN_PARAMS\n#undef KILN_ARGS\n",
      warps_text(), collectives_text(op));
}

}  // namespace kiln::detail
