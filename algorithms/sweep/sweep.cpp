// Shapes, assembles and launches a sweep.
#include "algorithms/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <embedded/algorithms/group/lanes.hpp>
#include <embedded/algorithms/group/scan.hpp>
#include <embedded/algorithms/sweep/kernels.hpp>
#include <embedded/algorithms/sweep/packs.hpp>
#include <embedded/algorithms/sweep/state.hpp>
#include <vector>

#include <kiln/core/error.hpp>

#include "algorithms/chunks.hpp"

namespace kiln::detail {
namespace {

// The count and the ticket, which come before the tiles' status.
constexpr std::size_t leading_words = 2;

// Of the carried value, with any padding that follows the count.
std::size_t value_bytes_of(const SweepKind& kind) {
  if (kind.carried == nullptr) return 0;
  const std::size_t padding = kind.counted ? std::max<std::size_t>(kind.carried->align, 8) - 8 : 0;
  return padding + kind.carried->size;
}

std::size_t carry_bytes_of(const SweepKind& kind) {
  return kind.counted ? 8 + divide_up(value_bytes_of(kind), 8) * 8 : value_bytes_of(kind);
}

// The local memory of a tile on a GPU: see PackTotals and Window.
std::size_t local_bytes_of(const SweepKind& kind, std::size_t group, std::size_t rows,
                           std::size_t pack, std::size_t window) {
  const std::size_t carry = carry_bytes_of(kind);
  const std::size_t slot = kind.carried == nullptr ? 4 : carry;
  const std::size_t totals = (group * rows * 33 / 32 + group) * slot;
  return std::max(totals, group * rows * pack * kind.staged_bytes) + (window + 2) * carry + 64;
}

// Whether the order in which carries are joined leaves no trace in their bits.
bool is_exact(const SweepKind& kind) {
  return kind.carried == nullptr ||
         std::ranges::none_of(kind.carried->leaves, is_float, &Leaf::kind);
}

}  // namespace

bool is_single_pass(const DeviceTraits& device) {
  return device.gpu && device.group_progress &&
         (device.int64_atomics || device.group_form == DeviceTraits::GroupForm::ptx);
}

Sweep::Shape Sweep::shape_for(const Trace& trace, const DeviceTraits& device,
                              const SweepKind& kind) {
  if (!device.gpu) {
    const std::size_t elements = std::max<std::size_t>(sweep_cpu_tile_bytes / kind.held_bytes, 1);
    const std::size_t lanes = kind.widens ? device.lanes : 1;
    const std::size_t pack = std::min(lanes, std::bit_floor(divide_up(elements, 32)));
    return {1, elements / pack, pack, 1};
  }
  const SweepTuning& tuning = kind.tuning;
  const std::size_t pack = pack_for(trace, device, kind.widest_bytes);
  const std::size_t pack_registers = pack * divide_up(kind.held_bytes, 4);
  std::size_t rows = has_loops(trace) ? 1 : divide_up(tuning.registers, pack_registers);
  std::size_t group = group_for(device, tuning.group);
  const auto window = [&] { return std::min(tuning.window, group); };
  while (group * rows > 1 &&
         local_bytes_of(kind, group, rows, pack, window()) > device.local_memory_bytes) {
    if (rows > 1) {
      --rows;
    } else {
      group /= 2;
    }
  }
  return {group, rows, pack, window()};
}

Skeleton Sweep::assemble(const SweepKind& kind, const Shape& shape, const DeviceTraits& device) {
  Skeleton skeleton = kind.skeleton;
  auto& sources = skeleton.sources;
  sources.insert(sources.end(), {embedded::group_lanes, embedded::sweep_state});
  if (device.gpu) sources.insert(sources.end(), {embedded::group_scan, embedded::sweep_packs});
  sources.insert(sources.end(),
                 {device.gpu ? kind.gpu_tile : kind.cpu_tile, embedded::sweep_kernels});
  skeleton.constants.insert(skeleton.constants.end(),
                            {{"GROUP", shape.group},
                             {"ROWS", shape.rows},
                             {"WINDOW", shape.window},
                             {"SINGLE_PASS", is_single_pass(device)},
                             {"COUNTED", kind.counted},
                             {"VALUE_WORDS", divide_up(value_bytes_of(kind), 4)},
                             {"EXACT", is_exact(kind)}});
  skeleton.pack = shape.pack;
  return skeleton;
}

Sweep::Sweep(const Executor& executor, Trace& trace, std::size_t n, const SweepKind& kind)
    : device_(traits_of(executor)),
      n_(n),
      shape_(shape_for(trace, device_, kind)),
      program_(executor, trace, assemble(kind, shape_, device_)),
      bytes_moved_(streamed_bytes(trace)),
      carry_bytes_(carry_bytes_of(kind)) {
  const std::size_t tiles = divide_up(n, shape_.tile());
  if (is_single_pass(device_)) {
    words_ = leading_words + tiles * ((kind.counted ? 1 : 0) + divide_up(value_bytes_of(kind), 4));
    scratch_ = allocate(executor, 8 * words_);
    return;
  }
  // The first chunk needs no total and the last gives none, so each launch has one chunk fewer.
  std::size_t most = device_.compute_units * (device_.gpu ? sweep_chunks_per_unit : 1) + 1;
  if (!device_.gpu && !has_loops(trace)) most = std::min(most, n / sweep_least_cpu_chunk);
  // The cut depends on the size and the device alone, so float results repeat.
  chunk_size_ = divide_up(tiles, most < 3 ? 1 : most) * shape_.tile();
  chunks_ = divide_up(n, chunk_size_);
  scratch_ = allocate(executor, (1 + chunks_) * carry_bytes_);
}

void Sweep::run_once(bool write) {
  const std::size_t tiles = divide_up(n_, shape_.tile());
  if (tiles > 1) {
    program_.run("sweep_clear", divide_up(words_, shape_.group), shape_.group, *scratch_, words_);
  }
  if (write) program_.moves(bytes_moved_);
  program_.run("sweep_once", tiles, shape_.group, n_, std::uint32_t{write}, *scratch_);
}

void Sweep::run_chunks(std::size_t first, std::size_t last, std::size_t writers,
                       std::size_t reporters) {
  if (writers == chunks_) program_.moves(bytes_moved_);
  program_.run("sweep_chunks", last - first, shape_.group, n_, chunk_size_, first, writers,
               reporters, *scratch_);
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
    read_bytes(*scratch_, 0, &total, sizeof total);
    return total;
  }
  run_chunks(0, chunks_, 0, 0);
  counted_chunks_ = true;
  std::vector<std::uint64_t> carries(chunks_ * carry_bytes_ / 8);
  read_bytes(*scratch_, carry_bytes_, carries.data(), chunks_ * carry_bytes_);
  for (std::size_t k = 0; k < carries.size(); k += carry_bytes_ / 8) total += carries[k];
  return total;
}

std::size_t Sweep::write_and_count() {
  write();
  std::uint64_t total = 0;
  read_bytes(*scratch_, 0, &total, sizeof total);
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
