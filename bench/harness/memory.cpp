// Counts device memory: Kiln's through its executor, and the peers' through their calls.
#include "bench/harness/memory.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>

#include <kiln/exec/executor.hpp>

namespace bench {
namespace {

struct Ledger {
  std::mutex mutex;
  std::map<const void*, std::size_t> blocks;
  std::size_t bytes = 0;
  std::size_t peak = 0;
};

// Never destroyed, since the peers' statics release memory at exit.
Ledger& ledger() {
  static auto* const the_ledger = new Ledger;
  return *the_ledger;
}

std::size_t held_by_kiln() {
  const auto stats = kiln::default_executor().stats();
  return stats.used_bytes + stats.pooled_bytes;
}

}  // namespace

void note_allocation(const void* block, std::size_t bytes) {
  Ledger& peers = ledger();
  const std::scoped_lock lock(peers.mutex);
  peers.blocks[block] = bytes;
  peers.bytes += bytes;
  peers.peak = std::max(peers.peak, peers.bytes);
}

void note_release(const void* block) {
  Ledger& peers = ledger();
  const std::scoped_lock lock(peers.mutex);
  if (const auto entry = peers.blocks.extract(block)) peers.bytes -= entry.mapped();
}

// A pool that starts empty and frees nothing ends up holding all that was asked of the driver.
MemoryMeter::MemoryMeter() {
  kiln::default_executor().trim();
  kiln::default_executor().set_pool_limit(SIZE_MAX);
  kiln_before_ = held_by_kiln();
  const std::scoped_lock lock(ledger().mutex);
  peers_before_ = ledger().peak = ledger().bytes;
}

std::size_t MemoryMeter::peak_bytes() const {
  const std::size_t by_kiln = std::max(held_by_kiln(), kiln_before_) - kiln_before_;
  const std::scoped_lock lock(ledger().mutex);
  return by_kiln + ledger().peak - peers_before_;
}

}  // namespace bench
