// Size classes, reuse and eviction of device memory.
#include "runtime/exec/pool.hpp"

#include <algorithm>
#include <bit>

#include "runtime/exec/best_effort.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t smallest_step = 256;
// Sixteen sizes between one power of two and the next waste at most a sixteenth.
constexpr std::size_t steps_per_doubling = 16;

}  // namespace

Block::Block(ocl::RawBuffer memory) : buffer(std::move(memory)) {
  static std::atomic<std::uint64_t> last_id = 0;
  id = ++last_id;
}

Pool::Pool(ocl::Context context, std::size_t limit, std::size_t largest_block, bool exact_sizes)
    : context_(std::move(context)),
      largest_block_(largest_block),
      exact_sizes_(exact_sizes),
      limit_(limit) {}

std::size_t Pool::size_class(std::size_t bytes) const {
  if (exact_sizes_) return bytes;
  const std::size_t step = std::max(smallest_step, std::bit_floor(bytes) / steps_per_doubling);
  return std::min((bytes + step - 1) / step * step, largest_block_);
}

void Pool::count_use(std::size_t bytes) {
  used_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
}

Block Pool::take(std::size_t bytes) {
  const std::size_t size = size_class(bytes);
  std::unique_lock lock(mutex_);
  // The newest block of a size is the likeliest to be in a cache.
  if (auto it = by_size_.upper_bound(size); it != by_size_.begin() && (--it)->first == size) {
    Block block = std::move(*it->second);
    idle_.erase(it->second);
    by_size_.erase(it);
    idle_bytes_ -= size;
    count_use(size);
    return block;
  }
  lock.unlock();
  Block block(ocl::RawBuffer(context_, size));
  lock.lock();
  ++allocations_;
  count_use(size);
  return block;
}

void Pool::give(Block block, bool reusable) noexcept {
  const std::size_t size = block.buffer.bytes();
  Blocks freed;
  const std::lock_guard lock(mutex_);
  used_bytes_ -= size;
  if (!reusable || size > limit_) return;
  freed = evict_down_to(limit_ - size);
  best_effort([&] {
    Blocks one;
    one.push_back(std::move(block));
    by_size_.emplace(size, one.begin());
    idle_.splice(idle_.end(), one);
    idle_bytes_ += size;
  });
}

Pool::Blocks Pool::evict_down_to(std::size_t bytes) {
  Blocks freed;
  while (idle_bytes_ > bytes) {
    const std::size_t size = idle_.front().buffer.bytes();
    by_size_.erase(by_size_.lower_bound(size));
    freed.splice(freed.end(), idle_, idle_.begin());
    idle_bytes_ -= size;
  }
  return freed;
}

void Pool::trim() {
  Blocks freed;
  const std::lock_guard lock(mutex_);
  freed = evict_down_to(0);
}

std::size_t Pool::limit() const {
  const std::lock_guard lock(mutex_);
  return limit_;
}

void Pool::set_limit(std::size_t bytes) {
  Blocks freed;
  const std::lock_guard lock(mutex_);
  limit_ = bytes;
  freed = evict_down_to(bytes);
}

void Pool::report(Executor::Stats& stats) const {
  const std::lock_guard lock(mutex_);
  stats.allocations = allocations_;
  stats.used_bytes = used_bytes_;
  stats.peak_bytes = peak_bytes_;
  stats.pooled_bytes = idle_bytes_;
}

}  // namespace kiln::detail
