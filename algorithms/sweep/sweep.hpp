// The plan of a sweep, which scans, compactions and the algorithms by key all are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "algorithms/sweep/shape.hpp"
#include "engine/call.hpp"

namespace kiln::detail {

/// What tells one kind of sweep from another.
struct SweepKind {
  /// Its one source defines the carry. The sweep adds the other sources and the pack.
  Skeleton skeleton;
  std::string_view gpu_tile;
  std::string_view cpu_tile;
  SweepNeeds needs;
  /// Whether one item must take all elements in turn. It does so in the CPU form, on any device.
  bool serial = false;
  /// Whether the output may be too small, so that the call only counts until `add_writes`.
  bool counts_first = false;
};

/// The call of a sweep, with what its later steps need to know.
struct SweepCall : Call {
  using Call::Call;

  /// Adds the steps that write the output, once those that count have been submitted.
  void add_writes() { add_steps(true); }
  /// Of a counted sweep that has been submitted: waits for the number of its results.
  [[nodiscard]] std::size_t read_count() const;

  /// Whether the latest steps only count.
  bool counts_only = false;

 private:
  friend SweepCall plan_sweep(const Trace&, std::size_t, SweepKind&&, const DeviceTraits&);

  struct SinglePass {
    SweepForm form = SweepForm::chunks;
    std::size_t tiles = 0;
    /// Where the batches' and the prefixes' status starts, after the tiles', and where it ends.
    std::size_t batch_entries = 0, prefix_entries = 0, entries = 0;
    MemoryId status = {};
    std::size_t cleared_words = 0;  ///< Of 64 bits. Zero if the status needs no clearing.
    std::size_t ahead = 0;          ///< How far groups prefetch, in elements.
    bool in_place = false;
  };

  void cut_into_tiles(const SweepShape& shape, const SweepNeeds& needs, bool in_place,
                      const TuningTable::Sweep& tuning);
  void cut_into_chunks(const SweepShape& shape, const TuningTable::Sweep& tuning,
                       const DeviceTraits& device);
  void add_steps(bool write);
  void add_single_pass(bool write);
  void add_chunks(std::size_t first, std::size_t last, std::size_t writers, std::size_t reporters);

  std::size_t n_ = 0;
  std::size_t group_ = 1;
  std::size_t carry_bytes_ = 0;
  MemoryId totals_ = {};
  SinglePass once_ = {};
  std::size_t chunks_ = 0;  ///< Zero in a single pass.
  std::size_t chunk_size_ = 0;
};

/// For `n >= 1` elements.
SweepCall plan_sweep(const Trace& trace, std::size_t n, SweepKind&& kind,
                     const DeviceTraits& device);

/// Plans and submits a counted sweep, and returns its count. If it counts first, `check` gets the
/// count before anything is written, and may throw.
std::size_t submit_counted(const Executor& executor,
                           FunctionRef<SweepCall(const DeviceTraits&)> plan,
                           FunctionRef<void(std::size_t)> check);

/// Throws unless an output of `room` elements holds `count` results.
void require_room(const char* algorithm, std::size_t count, std::size_t room);

}  // namespace kiln::detail
