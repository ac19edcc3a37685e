// Pipelines transfers through pinned memory: the host fills one half while the device drains the
// other.
#include "runtime/exec/staging.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/command_stream.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t small_piece = std::size_t{128} << 10;
constexpr std::size_t large_piece = std::size_t{2} << 20;
// One core copies memory more slowly than the bus moves it, so large transfers use several.
constexpr std::size_t bytes_per_thread = std::size_t{4} << 20;
// Between a small piece and this, the driver's own staging is as fast (measured on an H200).
constexpr std::size_t large_transfer = 2 * bytes_per_thread;
constexpr std::size_t max_threads = 8;
constexpr std::size_t max_idle_relays = 2 * max_threads;
constexpr std::size_t cache_line = 64;

std::size_t threads_for(std::size_t bytes) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  return std::clamp<std::size_t>(std::min(bytes / bytes_per_thread, cores / 2), 1, max_threads);
}

}  // namespace

/// Two halves of pinned memory, each with the event of the last command that used it.
class Staging::Relay {
 public:
  Relay(const ocl::Context& context, const ocl::Queue& queue, std::size_t half_bytes)
      : half_bytes_(half_bytes),
        memory_(queue.map_bytes(
            ocl::RawBuffer(context, 2 * half_bytes, read_write, ocl::HostMemory::pinned()), 0,
            2 * half_bytes, ocl::MapFlags::read | ocl::MapFlags::write)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() {
    insist([&] { settle(); });
  }

  [[nodiscard]] std::size_t piece() const { return half_bytes_; }

  /// Packs pieces into a half, so that many small ones are queued before the host must wait.
  void write(const ocl::Queue& queue, const ocl::RawBuffer& to, std::size_t offset,
             const std::byte* source, std::size_t bytes) {
    // One event stands for a whole half only while its commands are on one queue.
    if (filled_ + bytes > half_bytes_ || queue.native() != last_queue_) {
      retire(events_[1 - current_]);
      current_ = 1 - current_;
      filled_ = 0;
      last_queue_ = queue.native();
    }
    std::byte* const place = half(current_) + filled_;
    std::memcpy(place, source, bytes);
    events_[current_] = queue.write_bytes(to, offset, place, bytes, {}, ocl::Blocking::no);
    filled_ += (bytes + cache_line - 1) / cache_line * cache_line;
  }

  /// On an H200, finishing the queue gives a result 1.5 microseconds sooner than a blocking read.
  void read(const ocl::Queue& queue, const ocl::RawBuffer& from, std::size_t offset,
            std::byte* target, std::size_t bytes) {
    const std::size_t spare = 1 - current_;
    retire(events_[spare]);
    queue.read_bytes(from, offset, half(spare), bytes, ocl::no_event, ocl::Blocking::no);
    try {
      queue.finish();
    } catch (const Error&) {
      insist([&] { queue.finish(); });  // The half must not be reused while it is written.
      throw;
    }
    std::memcpy(target, half(spare), bytes);
  }

  /// Reads the pieces at `first`, `first + step` and so on, asking for each one a turn ahead.
  void read_pieces(const ocl::Queue& queue, const ocl::RawBuffer& from, std::size_t offset,
                   std::byte* target, std::size_t bytes, std::size_t first, std::size_t step) {
    settle();
    filled_ = half_bytes_;
    const auto size_at = [&](std::size_t at) { return std::min(half_bytes_, bytes - at); };
    const auto request = [&](std::size_t at, std::size_t side) {
      if (at >= bytes) return;
      events_[side] =
          queue.read_bytes(from, offset + at, half(side), size_at(at), {}, ocl::Blocking::no);
      queue.flush();
    };
    request(first, 0);
    for (std::size_t at = first, side = 0; at < bytes; at += step, side = 1 - side) {
      request(at + step, 1 - side);
      retire(events_[side]);
      std::memcpy(target + at, half(side), size_at(at));
    }
  }

 private:
  [[nodiscard]] std::byte* half(std::size_t side) const {
    return static_cast<std::byte*>(memory_.data()) + side * half_bytes_;
  }
  void settle() {
    for (ocl::Event& event : events_) retire(event);
  }

  const std::size_t half_bytes_;
  ocl::RawMapping memory_;
  std::array<ocl::Event, 2> events_;
  std::size_t current_ = 0;
  std::size_t filled_ = 0;
  const void* last_queue_ = nullptr;
};

/// Relays that one transfer has to itself: fewer than asked for if pinned memory runs out.
class Staging::Loan {
 public:
  Loan(Staging& staging, Relays& idle, std::size_t count, std::size_t half_bytes)
      : mutex_(staging.mutex_), idle_(idle) {
    {
      const std::lock_guard lock(mutex_);
      const auto spare = static_cast<std::ptrdiff_t>(std::min(count, idle_.size()));
      relays.splice(relays.end(), idle_, idle_.begin(), std::next(idle_.begin(), spare));
    }
    best_effort([&] {
      while (relays.size() < count) {
        relays.emplace_back(staging.context_, staging.side_queue(Direction::up), half_bytes);
      }
    });
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    const std::lock_guard lock(mutex_);
    if (idle_.size() < max_idle_relays) idle_.splice(idle_.begin(), relays);
  }

  Relays relays;

 private:
  std::mutex& mutex_;
  Relays& idle_;
};

Staging::Staging(ocl::Context context, ocl::Device device, bool host_memory)
    : context_(std::move(context)), device_(std::move(device)), host_memory_(host_memory) {}

Staging::~Staging() {
  small_.clear();
  large_.clear();
  for (const ocl::Queue& queue : side_queues_) {
    if (queue) insist([&] { queue.finish(); });
  }
}

const ocl::Queue& Staging::side_queue(Direction direction) {
  const std::lock_guard lock(mutex_);
  ocl::Queue& queue = side_queues_[static_cast<std::size_t>(direction)];
  if (!queue) queue = ocl::Queue(context_, device_);
  return queue;
}

void Staging::trim() {
  Relays freed;
  const std::lock_guard lock(mutex_);
  freed.splice(freed.end(), small_);
  freed.splice(freed.end(), large_);
}

bool Staging::share_out(std::size_t bytes,
                        FunctionRef<void(Relay&, std::size_t, std::size_t)> move_pieces) {
  const bool small = bytes <= small_piece;
  if (!small && bytes < large_transfer) return false;
  const std::size_t piece = small ? small_piece : large_piece;
  Loan loan(*this, small ? small_ : large_, threads_for(bytes), piece);
  if (loan.relays.empty()) return false;

  const std::size_t step = loan.relays.size() * piece;
  std::vector<std::future<void>> others;
  std::size_t first = piece;
  for (auto it = std::next(loan.relays.begin()); it != loan.relays.end(); ++it, first += piece) {
    // With both policies, a share for which no thread can be started runs in `get`.
    others.push_back(std::async(std::launch::async | std::launch::deferred, move_pieces,
                                std::ref(*it), first, step));
  }
  move_pieces(loan.relays.front(), 0, step);
  for (std::future<void>& other : others) other.get();
  return true;
}

void Staging::write(const ocl::Queue& queue, const ocl::RawBuffer& to, std::size_t offset,
                    const std::byte* source, std::size_t bytes) {
  const auto move_pieces = [&](Relay& relay, std::size_t first, std::size_t step) {
    for (std::size_t at = first; at < bytes; at += step) {
      relay.write(queue, to, offset + at, source + at, std::min(relay.piece(), bytes - at));
      if (bytes > relay.piece()) queue.flush();
    }
  };
  // A small write is staged on every device, since the caller then need not wait for the queue.
  if ((bytes <= small_piece || !host_memory_) && share_out(bytes, move_pieces)) return;
  queue.write_bytes(to, offset, source, bytes, ocl::no_event);
}

void Staging::read(const ocl::Queue& queue, const ocl::RawBuffer& from, std::size_t offset,
                   std::byte* target, std::size_t bytes) {
  const auto move_pieces = [&](Relay& relay, std::size_t first, std::size_t step) {
    if (bytes <= relay.piece()) {
      relay.read(queue, from, offset, target, bytes);
    } else {
      relay.read_pieces(queue, from, offset, target, bytes, first, step);
    }
  };
  if (!host_memory_ && share_out(bytes, move_pieces)) return;
  queue.read_bytes(from, offset, target, bytes, ocl::no_event);
}

}  // namespace kiln::detail
