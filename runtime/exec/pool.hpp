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
  [[nodiscard]] std::size_t limit() const;
  void set_limit(std::size_t bytes);

  /// Fills in the members that are about memory.
  void report(Executor::Stats& stats) const;

 private:
  using Blocks = std::list<Block>;

  [[nodiscard]] std::size_t size_class(std::size_t bytes) const;
  void count_use(std::size_t bytes);
  /// Returns the blocks, so that they are freed outside the lock.
  Blocks evict_down_to(std::size_t bytes);

  const ocl::Context context_;
  const std::size_t largest_block_;
  const bool exact_sizes_;

  mutable std::mutex mutex_;
  Blocks idle_;                                           ///< Oldest first.
  std::multimap<std::size_t, Blocks::iterator> by_size_;  ///< Oldest first within one size.
  std::size_t limit_;
  std::size_t allocations_ = 0;
  std::size_t used_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
};

}  // namespace kiln::detail
