// The tile of a sweep, and the sizes that follow from it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/primitives/primitives.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {

enum class SweepForm {
  chunks,       ///< It sums chunks first, and then goes over them again.
  waiting,      ///< A single pass, in which a group waits for those before it.
  taking_over,  ///< A single pass, in which a group that has waited long does the late one's sums.
};

/// What the tile of one kind of sweep has to hold.
struct SweepNeeds {
  /// The kind's entry in the tuning table.
  TuningTable::Sweep::Tile TuningTable::Sweep::*tuning;
  /// Whether the carry starts with a 64-bit count of the results.
  bool counted = false;
  /// The value that the carry holds, if any.
  const Type* carried = nullptr;
  /// What an item keeps of each element while its tile waits: the largest part, and all of it.
  std::size_t widest_bytes = 0;
  std::size_t held_bytes = 0;
  /// The local memory in which each element's result is gathered. With none, each has its own place
  /// in the output, and goes there through `store_row`.
  std::size_t staged_bytes = 0;
  /// The largest pack from which the CPU form gains.
  std::size_t most_lanes = SIZE_MAX;
  /// Whether the carry holds a sum of floats.
  bool sums = false;

  [[nodiscard]] std::size_t carry_bytes() const;
  /// The status words of one carry in a single pass: see gpu_status.cl.
  [[nodiscard]] std::size_t status_words(SweepForm form) const;
  /// What counts within a tile: 32 bits, unless the value's alignment would pad them anyway.
  [[nodiscard]] const Type& tile_count() const;
};

struct SweepShape {
  SweepForm form = SweepForm::chunks;
  std::size_t group = 1;
  std::size_t rows = 1;
  std::size_t pack = 1;
  bool transposes = false;  ///< See gpu_store.cl.
  std::size_t max_registers = 0;
  std::size_t near_batches = 0;  ///< How many batches a look-back reads tile by tile.
  CascadeShape cascade = {};

  [[nodiscard]] bool single_pass() const { return form != SweepForm::chunks; }
  [[nodiscard]] std::size_t tile() const { return group * rows * pack; }
  /// The tiles of a batch, which one warp reads, and the batches of a section.
  [[nodiscard]] std::size_t batch() const { return warp_for(group); }
  /// For the totals of the packs, with one slot of padding for each round of the banks.
  [[nodiscard]] std::size_t pack_slots() const { return group * rows + group * rows / full_warp; }
  [[nodiscard]] std::size_t transposed() const { return transposes ? group * pack : 0; }
};

/// Whether a device has the waiting form, the only single pass that can write over its input.
inline bool may_wait(const DeviceTraits& device) {
  return device.gpu && device.group_progress && device.device_fence && device.int64_atomics;
}

/// `in_place` says whether the kernel may write to memory that it also reads.
SweepShape sweep_shape(const Trace& trace, const SweepNeeds& needs, bool in_place,
                       const TuningTable::Sweep& tuning, const DeviceTraits& device);

}  // namespace kiln::detail
