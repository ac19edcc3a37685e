// The primitives that kernels are composed from. Only they know the hardware: each has an
// inline-PTX, a sub-group or a local-memory form, as the device allows. A function below appends
// some to a skeleton's sources, with what they depend on, so call it before adding the source that
// uses them.
//
// A warp is KILN_WARP items of consecutive ranks on any device. Where it is emulated, its
// operations hold barriers, so every item of the group must reach each call of a warp's or a
// group's operation. `scratch` is local memory for KILN_GROUP_SCRATCH values, and is free again
// when a call returns.
//
// add_warps
//   KILN_GROUP_SIZE, KILN_WARP     The items of a group, and of a whole warp
//   kiln_rank(), kiln_lane()       An item's place in its group, and in its warp. The ranks of a
//                                  fixed group need not be its local ids
//   kiln_warp_lanes()              The items of this warp: fewer in the last of a GroupSize::any
//   KILN_SCRATCH_FOR(items)        KILN_GROUP_SCRATCH for groups of up to so many items
//   KILN_BANKS                     The banks of local memory
//   kiln_warp_barrier()            Orders local memory among KILN_WARP_BARRIER_ITEMS consecutive
//                                  ranks: a warp, or the whole group
//   kiln_ballot(holds, scratch)    The mask of the lanes for which it holds
//   kiln_match(digit, radix, scratch)  That of the lanes with the same digit, which is below radix
//
// add_collectives, each with the operator's suffix. Values are combined in the order of the ranks
//   kiln_shuffle(x, lane, scratch)           That lane's x, or any value if there is no such lane
//   kiln_warp_reduce(KILN_ARGS x, scratch)   The warp's total, to all its lanes
//   kiln_warp_scan(KILN_ARGS x, scratch)     The total of the lanes up to and including this one
//   kiln_group_broadcast(x, rank, scratch)   That item's x
//   kiln_group_reduce(KILN_ARGS x, valid, scratch)
//       To rank 0, the total of the first `valid` >= 1 items. The others never reach the operator
//   kiln_team_reduce(KILN_ARGS x, team, scratch)
//       To each run of `team` ranks, a power of two, their total under a commutative operator
//   kiln_group_scan(KILN_ARGS x, valid, &total, scratch)
//       To each of those but rank 0, the total of the items before it; to all items, their `total`
//
// add_counters, for a fixed group that is ordered by its local ids
//   KILN_COUNTER_WORDS(radix)                 The words of a warp's row of counters. Clear them all
//   kiln_take_place(row, radix, digit, lane)  row[digit]++, in the order of the lanes
//   kiln_take_any_place(row, digit)           The same, faster, in the order the hardware likes
//   A scan of one count for each digit takes three steps, with barriers between them:
//   kiln_clear_digit_sums(sums, radix)        By all items, on KILN_DIGIT_SUMS(radix) words
//   kiln_begin_digit_scan(sums, digit, count) For digit = local id, + KILN_GROUP_SIZE and so on
//   kiln_end_digit_scan(sums, radix, digit, partial, counts)
//       The sum of the `counts` before the digit's. `partial` is what the second step returned
//
// add_device_sync. Waiting needs DeviceTraits::group_progress, and fences need ::device_fence
//   kiln_device_fence()          Other groups see this item's earlier accesses before later ones
//   kiln_finishes_last(done)     By one item of each group, after a barrier if others have stored.
//                                True in the last, which sees all stores. Leaves *done zero
//   kiln_finishes_last_flagged(done, flag)
//                                True in the last of under 2^16 groups, if any raised its flag.
//                                That one needs a fence before it touches the others' data
//   kiln_publish(status, word)   Stores a status word that other groups read at the same time
//   kiln_poll(status)            Loads one. kiln_publish64 and kiln_poll64 need 64-bit atomics
//   kiln_peek(status)            A cheaper load of such a word, which may stay stale for ever
//   kiln_pause(nanoseconds)      May sleep
//
// add_grid_barrier: for the resident groups if GRID_WAITS, which needs both traits, or else for one
//   kiln_join_grid(words, note)  The groups that run now. One whose rank is not below their number
//                                must return. `words` are two zeros, and `note` is local
//   kiln_arrive(&grid)           By all items. True in the item of local id 0 of the last group,
//                                which sees all stores
//   kiln_release(&grid)          By one item of that group, if the others are to await its stores
//   kiln_await(&grid, released)  By all items, which then see the stores of all that arrived
//
// add_prefetch
//   kiln_prefetch(at)            Asks a GPU's shared cache for KILN_PREFETCH_BYTES
//   kiln_prefetch_line(at)       Asks a CPU's cache for the line of that address, to write to it
//   kiln_prefetch_next_line(at)  The same for the line after it
//
// add_compiler_hints
//   KILN_LIMITED_GROUP(items)    KILN_GROUP, for a kernel under Skeleton::max_registers
//   KILN_REPEATS_CODE            Whether it pays to repeat code with barriers, as for full tiles
//   KILN_UNROLL                  Unrolls a loop if so
//   kiln_opaque(word)            The word. What was computed from it before is not kept for reuse
//   kiln_converge(group)         By all items of a group of that size. Each warp goes on as one
//
// The rest serve the library's own skeletons, and are described in their files:
//   add_real_atomics  The macros of codegen/float_atomics.cl
//   add_mailbox   MAILBOX_PARAMS, MAILBOX_ARGS, post_word, POST
//   add_cascade   Cascade and Levels
//   add_stretch   fold_onto, fold_packs, fold_stretch
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/primitives/cascade.hpp"
#include "engine/skeleton.hpp"

namespace kiln::detail {

/// The lanes of a whole warp, and the banks of local memory.
inline constexpr std::size_t full_warp = 32;

/// `KILN_WARP` in a fixed group of that size.
constexpr std::size_t warp_for(std::size_t group) { return std::min(group, full_warp); }

/// Whether a warp's operations are single instructions, which the rest of the group need not reach.
inline bool has_native_warps(const DeviceTraits& device) {
  return device.group_form == DeviceTraits::GroupForm::ptx;
}

/// Whether a fixed group's reductions and scans shuffle within the driver's sub-groups.
inline bool has_sub_groups(const DeviceTraits& device) {
  return device.gpu && device.group_form == DeviceTraits::GroupForm::sub_groups;
}

/// The local memory that a tile should keep to, so that several groups share a compute unit.
/// NVIDIA's units have several times what one group may take. Others often have just that much.
inline std::size_t tile_memory(const DeviceTraits& device) {
  const std::size_t all = device.local_memory_bytes;
  return has_native_warps(device) ? all : all / (all >= std::size_t{64} << 10 ? 3 : 2);
}

/// Whether each row of a work-group in two dimensions can be a fixed group of its own. Sub-groups
/// number their items across rows.
inline bool rows_can_be_groups(const DeviceTraits& device) { return !has_sub_groups(device); }

/// A type and an associative operator, by their names in OpenCL C. It must outlast the skeletons
/// that it is added to.
class Operator {
 public:
  /// `combine` is an expression in `a` and `b`, and may call hooks. `suffix` ends the names of the
  /// functions, and tells the operators of one program apart.
  constexpr Operator(std::string_view type, std::string_view combine,
                     std::string_view suffix = "") {
    for (const std::string_view part : std::initializer_list<std::string_view>{
             "#define KILN_NAME(f) f", suffix.empty() ? "" : "##", suffix, "\n#define KILN_VALUE ",
             type, "\n#define KILN_COMBINE(a, b) (", combine, ")"}) {
      if (part.size() > text_.size() - size_) throw std::length_error("An operator is too long.");
      for (const char c : part) text_[size_++] = c;
    }
  }

  [[nodiscard]] constexpr std::string_view source() const { return {text_.data(), size_}; }

 private:
  std::array<char, 240> text_ = {};  // Short, so that a program's key holds the text itself.
  std::size_t size_ = 0;
};

/// The type `Acc` with the hook `combine`.
inline constexpr Operator combine_hook("Acc", "combine(a, b)");

enum class GroupSize {
  fixed,  ///< `GROUP`, or else `KILN_GROUP_SIZE`, in dimension 0: a power of two, or whole warps.
  any,    ///< Known at run time, in up to three dimensions. Ranks are linear local ids.
};

/// The others add this for a fixed group, unless it has been added before.
void add_warps(Skeleton& skeleton, GroupSize size = GroupSize::fixed);
/// Once for each operator.
void add_collectives(Skeleton& skeleton, const Operator& op = combine_hook);
void add_counters(Skeleton& skeleton);
void add_device_sync(Skeleton& skeleton);
void add_grid_barrier(Skeleton& skeleton, bool waits);
void add_prefetch(Skeleton& skeleton, const DeviceTraits& device);
void add_compiler_hints(Skeleton& skeleton, const DeviceTraits& device);
void add_real_atomics(Skeleton& skeleton);
void add_mailbox(Skeleton& skeleton);
/// Defines `SUMS` too. A fold that sums no floats gets one level: a plain chain. The cascades of
/// further operators have the levels of the first.
void add_cascade(Skeleton& skeleton, bool sums, CascadeShape shape,
                 const Operator& op = combine_hook);
/// For `combine_hook`, after `add_cascade`. It needs the constant `COMMUTATIVE`.
void add_stretch(Skeleton& skeleton);

/// What `add_warps` adds for `GroupSize::any`, and then `add_collectives`, for text that is put
/// together elsewhere. A program may hold the first several times.
std::string warps_text();
std::string collectives_text(const Operator& op);
/// Both, for an operator that calls no hook. It may come before a kernel's own `KILN_PARAMS`.
std::string standalone_collectives_text(const Operator& op);

}  // namespace kiln::detail
