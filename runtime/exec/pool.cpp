// Size classes, reuse and eviction of device memory.
#include "runtime/exec/pool.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/exec/best_effort.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t smallest_step = 256;
// Sixteen sizes between one power of two and the next waste at most a sixteenth.
constexpr std::size_t steps_per_doubling = 16;
constexpr std::size_t idle_per_peak = 3;
constexpr std::size_t least_idle_bound = std::size_t{8} << 20;

constinit std::atomic<std::uint64_t> last_block_id = 0;

}  // namespace

Block::Block(ocl::RawBuffer memory) : buffer(std::move(memory)), id(++last_block_id) {}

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

Pool::BySize::iterator Pool::best_fit(std::size_t size) {
  const auto fit = by_size_.lower_bound(size);
  if (fit == by_size_.end() || fit->first - size > (loose_fit_ ? size : 0)) return by_size_.end();
  // The newest block of a size is the likeliest to be in a cache.
  return std::prev(by_size_.upper_bound(fit->first));
}

Block Pool::take(std::size_t bytes) {
  const std::size_t size = size_class(bytes);
  Blocks outgrown;
  std::unique_lock lock(mutex_);
  if (const auto fit = best_fit(size); fit != by_size_.end()) {
    count_use(fit->first);
    return std::move(remove(fit).front());
  }
  // The new block will serve the next smaller size too.
  if (auto it = by_size_.lower_bound(size);
      loose_fit_ && it != by_size_.begin() && (--it)->first >= size / 2) {
    outgrown = remove(it);
  }
  lock.unlock();
  outgrown.clear();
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
  if (!reusable || size > limit_ || block.id <= last_disowned_) return;
  const std::size_t bound = std::max(idle_per_peak * peak_bytes_, least_idle_bound);
  if (idle_bytes_ + size > bound && !exact_sizes_) loose_fit_ = true;
  freed = evict_down_to(std::min(limit_, bound) - size);
  best_effort([&] {
    Blocks one;
    one.push_back(std::move(block));
    by_size_.emplace(size, one.begin());
    idle_.splice(idle_.end(), one);
    idle_bytes_ += size;
  });
}

Pool::Blocks Pool::remove(BySize::iterator idle) {
  Blocks one;
  one.splice(one.end(), idle_, idle->second);
  idle_bytes_ -= idle->first;
  by_size_.erase(idle);
  return one;
}

Pool::Blocks Pool::evict_down_to(std::size_t bytes) {
  Blocks freed;
  while (idle_bytes_ > bytes) {
    freed.splice(freed.end(), remove(by_size_.lower_bound(idle_.front().buffer.bytes())));
  }
  return freed;
}

void Pool::trim() {
  Blocks freed;
  const std::lock_guard lock(mutex_);
  freed = evict_down_to(0);
  loose_fit_ = false;
}

void Pool::disown_used() {
  const std::lock_guard lock(mutex_);
  last_disowned_ = last_block_id;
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
