// Device memory that is kept for reuse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>

#include <kiln/exec/executor.hpp>
#include <kiln/ocl/buffer.hpp>

#include "runtime/exec/command_stream.hpp"

namespace kiln::detail {

struct Block {
  Block() = default;
  explicit Block(ocl::RawBuffer memory);

  ocl::RawBuffer buffer;
  /// Never repeats, unlike the handle, which a driver may give to a later buffer. Zero if empty.
  std::uint64_t id = 0;
  Tick last_use = 0;
};

/// A block can be reused while work on it is still queued, because the queue runs in order.
///
/// Idle blocks take at most `limit()` bytes, and at most three times the peak in use, or 8 MiB. A
/// pool that has once met the second bound fits loosely: a block then serves any size from half its
/// own, so that a loop over many sizes still settles on a few blocks.
class Pool {
 public:
  /// With `exact_sizes` nothing is rounded up, so that a simulator sees every overrun.
  Pool(ocl::Context context, std::size_t limit, std::size_t largest_block, bool exact_sizes);

  /// `bytes` must be positive and at most the largest block.
  Block take(std::size_t bytes);
  /// Takes back a block that `take` gave, and frees it unless it is `reusable`.
  void give(Block block, bool reusable) noexcept;

  /// Frees all idle blocks.
  void trim();
  /// From now on, frees the blocks that are in use now when they come back.
  void disown_used();
  [[nodiscard]] std::size_t limit() const;
  void set_limit(std::size_t bytes);

  /// Fills in the members that are about memory.
  void report(Executor::Stats& stats) const;

 private:
  using Blocks = std::list<Block>;
  using BySize = std::multimap<std::size_t, Blocks::iterator>;

  [[nodiscard]] std::size_t size_class(std::size_t bytes) const;
  void count_use(std::size_t bytes);
  /// The idle block that serves `size`, or the end.
  BySize::iterator best_fit(std::size_t size);
  /// These two return the blocks, so that they are freed outside the lock.
  Blocks remove(BySize::iterator idle);
  Blocks evict_down_to(std::size_t bytes);

  const ocl::Context context_;
  const std::size_t largest_block_;
  const bool exact_sizes_;

  mutable std::mutex mutex_;
  Blocks idle_;     ///< Oldest first.
  BySize by_size_;  ///< Oldest first within one size.
  bool loose_fit_ = false;
  std::uint64_t last_disowned_ = 0;  ///< A block's id.
  std::size_t limit_;
  std::size_t allocations_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
};

}  // namespace kiln::detail
