// Suspends the holding of calls.
#include "engine/hold.hpp"

#include <utility>

#include <kiln/engine/holding.hpp>

#include "runtime/exec/watcher.hpp"

namespace kiln::detail {

constinit thread_local Holder hold_call = nullptr;

NotHolding::NotHolding() : was_holding_(std::exchange(holding_calls, false)) {}
NotHolding::~NotHolding() { holding_calls = was_holding_; }

void queue_held_calls() { HeldWork::run_all(); }

bool calls_are_watched() { return thread_watcher != nullptr; }

}  // namespace kiln::detail
