// The host side of a sweep, which scans, compactions and the algorithms by key all are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "algorithms/sweep/tuning.hpp"
#include "engine/primitives/cascade.hpp"
#include "engine/skeleton_program.hpp"

namespace kiln::detail {

/// What tells one kind of sweep from another.
struct SweepKind {
  /// Its one source defines the carry. The sweep adds the other sources and the pack.
  Skeleton skeleton;
  std::string_view gpu_tile;
  std::string_view cpu_tile;
  SweepTuning tuning;
  /// Whether the carry starts with a 64-bit count of the results.
  bool counted = false;
  /// The value that the carry holds, if any.
  const Type* carried = nullptr;
  /// What an item keeps of each element while its tile waits: the largest part, and all of it.
  std::size_t widest_bytes = 0;
  std::size_t held_bytes = 0;
  /// The local memory that each element of a tile takes.
  std::size_t staged_bytes = 0;
  /// The largest pack from which the CPU form gains.
  std::size_t most_lanes = SIZE_MAX;
  /// Whether the carry holds a sum of floats.
  bool sums = false;
  /// Whether one item must take all elements in turn. It does so in the CPU form, on any device.
  bool serial = false;
};

/// Whether a sweep reads its input once. Otherwise it sums chunks first, and then goes over them.
bool is_single_pass(const DeviceTraits& device);

class Sweep {
 public:
  /// For `n >= 1` elements.
  Sweep(const Executor& executor, Trace& trace, std::size_t n, const SweepKind& kind);

  /// Queues the work that writes the output.
  void write();
  /// Counts the results and writes none. Waits for that.
  std::size_t count();
  /// Writes the output and returns the count, which it waits for.
  std::size_t write_and_count();

 private:
  struct Shape {
    std::size_t group, rows, pack, max_registers;
    bool deals = false;  ///< See `STORE_PACK`.
    CascadeShape cascade = {};
    [[nodiscard]] std::size_t tile() const { return group * rows * pack; }
  };

  static Shape shape_for(const Trace& trace, const DeviceTraits& device, const SweepKind& kind);
  static Skeleton assemble(const SweepKind& kind, const Shape& shape, std::size_t n,
                           const DeviceTraits& device);
  void run_once(bool write);
  void run_chunks(std::size_t first, std::size_t last, std::size_t writers, std::size_t reporters);

  Executor executor_;
  std::optional<DeviceTraits> one_core_;  ///< What a serial sweep takes its device to be.
  const DeviceTraits& device_;
  std::size_t n_;
  Shape shape_;
  SkeletonProgram program_;
  std::size_t bytes_moved_;
  std::size_t carry_bytes_;
  std::size_t status_words_;  ///< Of one entry, in a single pass.
  std::size_t ahead_ = 0;     ///< In elements.
  bool in_place_ = false;
  std::size_t chunk_size_ = 0;
  std::size_t chunks_ = 0;
  bool counted_chunks_ = false;
  StorageHandle totals_;
};

/// Throws unless an output of `room` elements holds `count` results.
void require_room(const char* algorithm, std::size_t count, std::size_t room);

}  // namespace kiln::detail
