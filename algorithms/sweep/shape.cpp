// Fits the tile of a sweep to its elements and its device.
#include "algorithms/sweep/shape.hpp"

#include <algorithm>
#include <bit>

#include "engine/chunks.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail {
namespace {

// Each level of a prefix is a further entry for a look-back to read, so they are wide.
constexpr std::size_t prefix_level_bits = 5;
// For the ticket, and for padding between the parts of local memory.
constexpr std::size_t spare_local_bytes = 96;

// Of the carried value, with any padding that follows the count.
std::size_t value_bytes_of(const SweepNeeds& needs) {
  if (needs.carried == nullptr) return 0;
  const std::size_t padding =
      needs.counted ? std::max<std::size_t>(needs.carried->align, 8) - 8 : 0;
  return padding + needs.carried->size;
}

// What adds up the sections of a single pass, or else the tiles of a chunk and the chunks.
CascadeShape cascade_for(const SweepShape& shape, const SweepNeeds& needs,
                         const TuningTable::Sweep& tuning, const DeviceTraits& device) {
  if (!needs.sums) return {};
  const std::size_t tiles = accurate_count / shape.tile();
  if (shape.single_pass()) {
    return gpu_cascade(tiles / shape.batch() / shape.batch(), prefix_level_bits);
  }
  if (shape.group == 1) return cpu_cascade;
  const std::size_t chunks = device.compute_units * tuning.chunks_per_unit;
  return gpu_cascade(std::max(tiles / chunks, chunks));
}

// A bound on the local memory of a GPU's group, for its PackTotals, Transposed and Window.
std::size_t local_bytes_of(const SweepShape& shape, const SweepNeeds& needs) {
  const std::size_t carry = needs.carry_bytes();
  const std::size_t partial = needs.counted ? carry - 8 + needs.tile_count().size : carry;
  const std::size_t totals = (shape.pack_slots() + shape.group) * partial;
  const std::size_t levels = shape.single_pass() ? shape.cascade.levels : 1;
  const std::size_t window = ((shape.near_batches + 1) * (shape.batch() + 1) + 2 + levels) * carry;
  const std::size_t transposed =
      needs.staged_bytes != 0 ? 0 : std::max<std::size_t>(shape.transposed(), 1) * carry;
  return std::max(totals, shape.tile() * needs.staged_bytes) + transposed + window +
         spare_local_bytes;
}

// Packs that are stored element by element would leave gaps in each access of a warp.
bool stores_whole_packs(const Trace& trace, const DeviceTraits& device) {
  return std::ranges::all_of(trace.recording().resources, [&](const Resource& r) {
    return !r.written || !r.output || is_pack_aligned(r, device);
  });
}

SweepShape cpu_shape(const SweepNeeds& needs, const TuningTable::Sweep& tuning,
                     const DeviceTraits& device) {
  const std::size_t elements = std::max<std::size_t>(tuning.tile_bytes / needs.held_bytes, 1);
  const std::size_t pack = std::min(
      {device.lanes, needs.most_lanes, std::bit_floor(divide_up(elements, tuning.least_packs))});
  SweepShape shape = {.rows = elements / pack, .pack = pack};
  shape.cascade = cascade_for(shape, needs, tuning, device);
  return shape;
}

SweepShape gpu_shape(const Trace& trace, const SweepNeeds& needs, SweepForm form,
                     const TuningTable::Sweep& tuning, const DeviceTraits& device) {
  const TuningTable::Sweep::Tile& wanted = tuning.*needs.tuning;
  std::size_t pack = pack_for(trace, device, needs.widest_bytes);
  if (wanted.double_packs && pack * needs.widest_bytes <= 16 && pack > 1 && pack < 16) pack *= 2;
  const std::size_t pack_registers = pack * divide_up(needs.held_bytes, 4);
  SweepShape shape = {
      .form = form,
      .group = group_for(device, wanted.group),
      .rows = has_loops(trace) ? 1 : divide_up(wanted.registers, pack_registers),
      .pack = pack,
      .transposes = pack > 1 && needs.staged_bytes == 0 && !stores_whole_packs(trace, device)};
  while (true) {
    // One warp is left to read the farther batches.
    shape.near_batches =
        std::clamp<std::size_t>(shape.group / shape.batch() - 1, 1, tuning.near_batches);
    shape.cascade = cascade_for(shape, needs, tuning, device);
    const std::size_t room = shape.rows > 1 ? tile_memory(device) : device.local_memory_bytes;
    if (shape.group * shape.rows == 1 || local_bytes_of(shape, needs) <= room) break;
    if (shape.rows > 1) {
      --shape.rows;
    } else {
      shape.group /= 2;
    }
  }
  // Larger elements and long hooks would spill more than the further groups gain.
  if (form == SweepForm::waiting && !has_loops(trace) && needs.held_bytes <= 16 &&
      shape.rows * pack_registers <= tuning.most_limited_input) {
    shape.max_registers = needs.held_bytes > 8 ? tuning.wide_max_registers : tuning.max_registers;
  }
  return shape;
}

}  // namespace

std::size_t SweepNeeds::carry_bytes() const {
  return counted ? 8 + 4 * divide_up(value_bytes_of(*this), 4) : value_bytes_of(*this);
}

std::size_t SweepNeeds::status_words(SweepForm form) const {
  if (form == SweepForm::waiting) return (counted ? 1 : 0) + divide_up(value_bytes_of(*this), 4);
  // A count alone has no use for its last two bits.
  return carried == nullptr ? 2 : divide_up(8 * carry_bytes(), 31);
}

const Type& SweepNeeds::tile_count() const {
  return carried != nullptr && carried->align > 4 ? type_of<std::uint64_t>()
                                                  : type_of<std::uint32_t>();
}

SweepShape sweep_shape(const Trace& trace, const SweepNeeds& needs, bool in_place,
                       const TuningTable::Sweep& tuning, const DeviceTraits& device) {
  if (!device.gpu) return cpu_shape(needs, tuning, device);
  if (may_wait(device)) return gpu_shape(trace, needs, SweepForm::waiting, tuning, device);
  // A late tile's input must still be there, and a small group would look back too far.
  if (!in_place) {
    const SweepShape shape = gpu_shape(trace, needs, SweepForm::taking_over, tuning, device);
    if (shape.group >= full_warp) return shape;
  }
  return gpu_shape(trace, needs, SweepForm::chunks, tuning, device);
}

}  // namespace kiln::detail
