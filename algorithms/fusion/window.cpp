// Holds calls, and decides when to let them go.
#include "algorithms/fusion/window.hpp"

#include <kiln/engine/holding.hpp>

#include "core/scoped_value.hpp"
#include "dsl/elements.hpp"
#include "engine/overlap.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::fusion {
namespace {

constexpr std::size_t most_statements = 128;
// After so many calls that are not small, the device should not wait for more.
constexpr std::size_t most_large_calls = 8;
// Of the memory that only held calls keep from going back to the pool.
constexpr std::size_t most_orphaned_bytes = std::size_t{64} << 20;
constexpr std::size_t most_remembered = 2048;

bool can_hold(const Executor& executor, const Recording& recording, const Offer& offer) {
  return !executor.checked() && !executor.detail_state().adopted_queue && may_join(recording) &&
         offer.shape.volume() < Reciprocal::limit &&
         (offer.work != Work::line_fold || suits_rows(offer.shape, traits_of(executor)));
}

}  // namespace

void Window::open(const Executor& executor) {
  const std::lock_guard lock(mutex_);
  executor_ = executor;
  executor_state_ = &executor.detail_state();
  belong_to_this_thread();
  launcher_.begin_scope();
}

std::exception_ptr Window::close() noexcept {
  std::optional<Executor> last;  // It may be the last owner, and then waits for its device.
  const std::lock_guard lock(mutex_);
  std::exception_ptr error = flush_at_end();
  executor_state_ = nullptr;
  last = std::exchange(executor_, std::nullopt);
  return error;
}

const Pattern& Window::pattern_for(const Recording& recording, Work work) {
  const std::size_t length = recording.tape.size();
  for (auto [known, end] = patterns_.equal_range(length); known != end; ++known) {
    if (known->second.matches(recording, work)) return known->second;
  }
  return patterns_
      .emplace(std::piecewise_construct, std::tuple(length), std::forward_as_tuple(recording, work))
      ->second;
}

bool Window::hold_buffers(Statement& s, const Recording& recording, const Offer& offer) {
  if (const Span* const result = offer.result)
    s.touches.push_back({{0, 0, 1, result->type}, Reach::only, false, true, true, Touch::result});
  for (Touch& touch : s.touches) {
    Storage& storage = touch.resource == Touch::result
                           ? *offer.result->storage
                           : *storage_of(recording.resources[touch.resource]);
    if (storage.holder() != this) {
      calls_.buffers.push_back(share(storage));
      if (!storage.hold_for(*this)) {
        calls_.buffers.pop_back();
        return false;
      }
      storage.held_as = calls_.buffers.size() - 1;
      if (touch.reach != Reach::only) new_bytes_ += storage.bytes_held();
    }
    touch.buffer = static_cast<std::uint32_t>(storage.held_as);
  }
  return true;
}

void Window::make_room() {
  if (patterns_.size() + launcher_.size() > most_remembered) {
    flush(true);
    patterns_.clear();
    launcher_ = {};
  }
  if (new_bytes_ > most_orphaned_bytes / 4) {
    std::size_t orphaned = new_bytes_ = 0;
    for (const StorageHandle& buffer : calls_.buffers)
      orphaned += buffer.use_count() == 1 ? buffer->bytes_held() : 0;
    if (orphaned > most_orphaned_bytes) flush(true);
  }
  if (calls_.statements.size() >= most_statements || large_calls_ >= most_large_calls) flush(false);
  if (calls_.statements.size() >= most_statements) flush(true);
}

bool Window::hold(const Trace& trace, const Offer& offer) {
  const Recording& recording = trace.recording();
  if (!can_hold(*executor_, recording, offer)) return false;
  if (offer.work == Work::map) require_effect(recording);
  // Before this is locked, since that other thread may be doing the same.
  for (const Resource& resource : recording.resources) {
    HeldWork* const other = resource.owner ? storage_of(resource)->holder() : nullptr;
    if (other != nullptr && other != this) other->run(true);
  }

  const std::lock_guard lock(mutex_);
  throw_if_owed();
  make_room();
  const Pattern& pattern = pattern_for(recording, offer.work);
  if (!pattern.can_join) return false;
  Statement& s = calls_.statements.emplace_back(offer, pattern.code, pattern.weight, &pattern);
  bool held = false;
  try {
    held = pattern.find_touches(recording, offer, s.touches) && hold_buffers(s, recording, offer);
    s.slots.resize(recording.slots.size(), boost::container::default_init);
  } catch (...) {
    calls_.statements.pop_back();
    throw;
  }
  if (!held) {
    calls_.statements.pop_back();
    return false;
  }
  std::ranges::transform(recording.slots, s.slots.begin(), &Slot::bits);
  large_calls_ += is_small(s.volume(), s.weight, traits_of(*executor_)) ? 0 : 1;
  return true;
}

void Window::flush(bool all) {
  large_calls_ = 0;
  if (calls_.buffers.empty() && calls_.statements.empty()) return;
  const ScopedValue running(running_work, this);
  const NotHolding at_once;
  const bool full = calls_.statements.size() >= most_statements;
  flush_calls(*executor_, launcher_, calls_,
              all    ? Flushing::all
              : full ? Flushing::most
                     : Flushing::ripe);
}

}  // namespace kiln::detail::fusion
