// Counts the device memory that a contender holds.
#pragma once

#include <cstddef>

namespace bench {

/// Called by the wrappers that the linker puts around the peers' allocation calls.
void note_allocation(const void* block, std::size_t bytes);
void note_release(const void* block);

/// Lives while one contender runs.
class MemoryMeter {
 public:
  MemoryMeter();

  /// The most that the contender has had from the driver at once: input, output and scratch.
  [[nodiscard]] std::size_t peak_bytes() const;

 private:
  std::size_t kiln_before_;
  std::size_t peers_before_;
};

}  // namespace bench
