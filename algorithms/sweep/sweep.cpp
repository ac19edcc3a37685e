// Shapes, assembles and launches a sweep.
#include "algorithms/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <embedded/algorithms/sweep/kernels.hpp>
#include <embedded/algorithms/sweep/look_back.hpp>
#include <embedded/algorithms/sweep/packs.hpp>
#include <embedded/algorithms/sweep/state.hpp>
#include <vector>

#include <kiln/core/error.hpp>

#include "engine/chunks.hpp"
#include "engine/primitives/primitives.hpp"
#include "engine/program_key.hpp"
#include "runtime/exec/mailbox.hpp"
#include "runtime/exec/workspace.hpp"

namespace kiln::detail {
namespace {

// The ticket counter has a cache line to itself. The rest of a workspace is two halves.
constexpr std::size_t leading_words = 16;
constexpr std::size_t half_words = (workspace_bytes / 8 - leading_words) / 2;

// Of the carried value, with any padding that follows the count.
std::size_t value_bytes_of(const SweepKind& kind) {
  if (kind.carried == nullptr) return 0;
  const std::size_t padding = kind.counted ? std::max<std::size_t>(kind.carried->align, 8) - 8 : 0;
  return padding + kind.carried->size;
}

std::size_t value_words_of(const SweepKind& kind) { return divide_up(value_bytes_of(kind), 4); }

std::size_t carry_bytes_of(const SweepKind& kind) {
  return kind.counted ? 8 + 4 * value_words_of(kind) : value_bytes_of(kind);
}

// The tiles of a batch, which one warp reads.
std::size_t batch_for(std::size_t group) { return std::min<std::size_t>(group, 32); }

// How many batches are read tile by tile.
std::size_t near_for(std::size_t group) {
  return std::clamp<std::size_t>(group / batch_for(group) - 1, 1, sweep_near_batches);
}

// What adds up the sections of a single pass, or else the tiles of a chunk and the chunks.
CascadeShape cascade_for(const SweepKind& kind, const DeviceTraits& device, std::size_t group,
                         std::size_t tile) {
  if (!kind.sums) return {};
  const std::size_t tiles = accurate_count / tile;
  // Each level of a prefix is a further entry to read, so they are wide.
  if (is_single_pass(device)) return gpu_cascade(tiles / batch_for(group) / batch_for(group), 5);
  if (group == 1) return cpu_cascade;
  const std::size_t chunks = device.compute_units * sweep_chunks_per_unit;
  return gpu_cascade(std::max(tiles / chunks, chunks));
}

DeviceTraits as_one_core(DeviceTraits device) {
  device.gpu = false;
  device.lanes = device.compute_units = 1;
  return device;
}

// The local memory of a tile on a GPU: see PackTotals, DEALT_RESULTS and Window.
std::size_t local_bytes_of(const SweepKind& kind, const DeviceTraits& device, std::size_t group,
                           std::size_t rows, std::size_t pack, bool deals) {
  const std::size_t carry = carry_bytes_of(kind);
  // Within a tile, a count has only 32 bits, unless the value's alignment asks for more.
  const bool narrow = kind.counted && (kind.carried == nullptr || kind.carried->align <= 4);
  const std::size_t totals = (group * rows * 33 / 32 + group) * (narrow ? carry - 4 : carry);
  const std::size_t levels =
      is_single_pass(device) ? cascade_for(kind, device, group, group * rows * pack).levels : 1;
  const std::size_t window = ((near_for(group) + 1) * (batch_for(group) + 1) + 2 + levels) * carry;
  const std::size_t dealt = kind.staged_bytes != 0 ? 0 : (deals ? group * pack : 1) * carry;
  return std::max(totals, group * rows * pack * kind.staged_bytes) + dealt + window + 96;
}

// Packs that are stored element by element would leave gaps in each access of a warp.
bool stores_whole_packs(const Trace& trace, const DeviceTraits& device) {
  return std::ranges::all_of(trace.recording().resources, [&](const Resource& r) {
    return !r.written || !r.output || is_pack_aligned(r, device);
  });
}

// What the hooks read of buffers for each element.
std::size_t input_bytes_of(const Trace& trace) {
  std::size_t bytes = 0;
  for (const Resource& r : trace.recording().resources) {
    if (r.space == Resource::Space::global && r.read && !r.irregular) bytes += r.type->size;
  }
  return bytes;
}

}  // namespace

bool is_single_pass(const DeviceTraits& device) {
  return device.gpu && device.group_progress && device.int64_atomics;
}

Sweep::Shape Sweep::shape_for(const Trace& trace, const DeviceTraits& device,
                              const SweepKind& kind) {
  if (!device.gpu) {
    const std::size_t elements = std::max<std::size_t>(sweep_cpu_tile_bytes / kind.held_bytes, 1);
    const std::size_t lanes = std::min(device.lanes, kind.most_lanes);
    const std::size_t pack = std::min(lanes, std::bit_floor(divide_up(elements, 32)));
    return {1, elements / pack, pack, 0, false, cascade_for(kind, device, 1, elements)};
  }
  std::size_t pack = pack_for(trace, device, kind.widest_bytes);
  const bool doubles = kind.tuning.double_packs && pack * kind.widest_bytes <= 16;
  if (doubles && pack > 1 && pack < 16) pack *= 2;
  const bool deals = pack > 1 && kind.staged_bytes == 0 && !stores_whole_packs(trace, device);
  const std::size_t pack_registers = pack * divide_up(kind.held_bytes, 4);
  std::size_t rows = has_loops(trace) ? 1 : divide_up(kind.tuning.registers, pack_registers);
  std::size_t group = group_for(device, kind.tuning.group);
  while (group * rows > 1 &&
         local_bytes_of(kind, device, group, rows, pack, deals) > device.local_memory_bytes) {
    if (rows > 1) {
      --rows;
    } else {
      group /= 2;
    }
  }
  // Larger elements and long hooks would spill more than the further groups gain.
  const bool light = !has_loops(trace) && kind.held_bytes <= 16 &&
                     rows * pack_registers <= sweep_most_limited_input;
  const std::size_t limit = kind.held_bytes > 8 ? sweep_wide_max_registers : sweep_max_registers;
  const CascadeShape cascade = cascade_for(kind, device, group, group * rows * pack);
  return {group, rows, pack, light && is_single_pass(device) ? limit : 0, deals, cascade};
}

Skeleton Sweep::assemble(const SweepKind& kind, const Shape& shape, std::size_t n,
                         const DeviceTraits& device) {
  Skeleton skeleton = kind.skeleton;
  auto& sources = skeleton.sources;
  static constexpr Operator carries("Carry", "CARRY_COMBINE(a, b)");
  static constexpr Operator partials("Partial", "PARTIAL_COMBINE(a, b)");
  add_warps(skeleton);
  add_cascade(skeleton, kind.sums, shape.cascade, carries);
  if (is_single_pass(device)) {
    add_device_sync(skeleton);
    add_mailbox(skeleton);
    sources.push_back(embedded::sweep_look_back);
    skeleton.constants.insert(skeleton.constants.end(),
                              {{"BATCH", batch_for(shape.group)},
                               {"NEAR", near_for(shape.group)},
                               {"VALUE_WORDS", value_words_of(kind)},
                               {"LEADING_WORDS", leading_words},
                               {"HALF_WORDS", half_words},
                               {"PAUSE_NS", sweep_pause_ns},
                               {"FEW_REGISTERS", shape.max_registers != 0}});
  }
  sources.push_back(embedded::sweep_state);
  if (device.gpu) {
    add_collectives(skeleton, partials);
    sources.push_back(embedded::sweep_packs);
  }
  sources.insert(sources.end(),
                 {device.gpu ? kind.gpu_tile : kind.cpu_tile, embedded::sweep_kernels});
  skeleton.constants.insert(skeleton.constants.end(), {{"GROUP", shape.group},
                                                       {"ROWS", shape.rows},
                                                       {"DEALS", shape.deals},
                                                       {"SINGLE_PASS", is_single_pass(device)},
                                                       {"COUNTED", kind.counted}});
  skeleton.pack = shape.pack;
  skeleton.max_registers = shape.max_registers;
  skeleton.work = n;
  skeleton.sizes = {{Size::elements, n}};
  return skeleton;
}

Sweep::Sweep(const Executor& executor, Trace& trace, std::size_t n, const SweepKind& kind)
    : executor_(executor),
      one_core_(kind.serial ? std::optional(as_one_core(traits_of(executor))) : std::nullopt),
      device_(one_core_ ? *one_core_ : traits_of(executor)),
      n_(n),
      shape_(shape_for(trace, device_, kind)),
      program_(executor, trace, assemble(kind, shape_, n, device_)),
      bytes_moved_(streamed_bytes(trace)),
      carry_bytes_(carry_bytes_of(kind)),
      status_words_((kind.counted ? 1 : 0) + value_words_of(kind)) {
  if (is_single_pass(device_)) {
    const std::size_t input_bytes = input_bytes_of(trace);
    const bool prefetch = kind.tuning.prefetch_bytes != 0 && input_bytes != 0 &&
                          bytes_moved_ >= sweep_least_prefetched_bytes;
    ahead_ = prefetch ? kind.tuning.prefetch_bytes / input_bytes : n;
    in_place_ = std::ranges::any_of(trace.recording().resources,
                                    [](const Resource& r) { return r.read && r.changes; });
    if (kind.counted) totals_ = allocate(executor, 8);
    return;
  }
  const std::size_t tiles = divide_up(n, shape_.tile());
  // The first chunk needs no total and the last gives none, so each launch has one chunk fewer.
  std::size_t most = device_.compute_units * (device_.gpu ? sweep_chunks_per_unit : 1) + 1;
  if (!device_.gpu && !has_loops(trace)) most = std::min(most, n / sweep_least_cpu_chunk);
  // The cut depends on the size and the device alone, so float results repeat.
  chunk_size_ = divide_up(tiles, most < 3 ? 1 : most) * shape_.tile();
  chunks_ = divide_up(n, chunk_size_);
  totals_ = allocate(executor, (1 + chunks_) * carry_bytes_);
}

void Sweep::run_once(bool write) {
  const std::size_t tiles = divide_up(n_, shape_.tile());
  const std::size_t batches = tiles / batch_for(shape_.group);
  const std::size_t entries =
      tiles + batches + batches / batch_for(shape_.group) * shape_.cascade.levels;
  const std::size_t words = leading_words + entries * status_words_;
  const StorageHandle status =
      words > leading_words + half_words ? allocate(executor_, 8 * words) : nullptr;
  if (status) {
    program_.run("sweep_clear", divide_up(words, shape_.group), shape_.group, *status, words);
  }
  const Message message = totals_ ? reserve_copy(*totals_, 8, write) : Message{};
  if (write) program_.moves(bytes_moved_);
  program_.run("sweep_once", tiles, shape_.group, n_, ahead_, std::uint32_t{write},
               std::uint32_t{in_place_},
               status ? Argument{.memory = status.get()} : workspace(executor_, "sweep"),
               static_cast<std::uint32_t>(entries), totals_, message.mailbox, message.sequence);
}

void Sweep::run_chunks(std::size_t first, std::size_t last, std::size_t writers,
                       std::size_t reporters) {
  if (writers == chunks_) program_.moves(bytes_moved_);
  program_.run("sweep_chunks", last - first, shape_.group, n_, chunk_size_, first, writers,
               reporters, *totals_);
}

void Sweep::write() {
  if (is_single_pass(device_)) return run_once(true);
  const bool ready = counted_chunks_ || chunks_ == 1;
  if (!ready) run_chunks(0, chunks_ - 1, 1, 0);
  run_chunks(ready ? 0 : 1, chunks_, chunks_, chunks_);
}

std::size_t Sweep::count() {
  std::uint64_t total = 0;
  if (is_single_pass(device_)) {
    run_once(false);
    read_bytes(*totals_, 0, &total, sizeof total);
    return total;
  }
  run_chunks(0, chunks_, 0, 0);
  counted_chunks_ = true;
  std::vector<std::byte> carries(chunks_ * carry_bytes_);
  read_bytes(*totals_, carry_bytes_, carries.data(), carries.size());
  for (std::size_t at = 0; at < carries.size(); at += carry_bytes_) {
    std::uint64_t part = 0;
    std::memcpy(&part, &carries[at], sizeof part);
    total += part;
  }
  return total;
}

std::size_t Sweep::write_and_count() {
  write();
  std::uint64_t total = 0;
  read_bytes(*totals_, 0, &total, sizeof total);
  return total;
}

void require_room(const char* algorithm, std::size_t count, std::size_t room) {
  if (count <= room) return;
  throw UsageError(
      fmt::format("{} has {} elements for an output of {}, and wrote none. Make the output larger: "
                  "the input's size is always enough.",
                  algorithm, count, room));
}

}  // namespace kiln::detail
