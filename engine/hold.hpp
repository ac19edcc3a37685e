// Where a traced call is offered to whoever holds this thread's calls back.
#pragma once

#include <kiln/engine/elementwise.hpp>

#include "engine/walk_shape.hpp"
#include "runtime/exec/held_work.hpp"

namespace kiln::detail {

/// The kinds of call that can be held, with their hooks in order.
enum class Work : std::uint8_t {
  map,        ///< `body`; or, of a walk, `load_inner`, `store` and, if it has edges, `load`.
  copy,       ///< `body`, which copies its first resource to its second.
  fold,       ///< `load`, `combine` and `finish`.
  line_fold,  ///< The walking `load`, a commutative `combine`, and `store` of each line's total.
};

struct Offer {
  static Offer flat(Work work, std::size_t n, CallSite site,
                    Overlap overlap = Overlap::input_first) {
    return {work, {.width = n, .column = {0, n}}, false, site, overlap};
  }

  Work work;
  WalkShape shape;
  bool walks;  ///< Whether the hooks take a place, rather than an index.
  CallSite site;
  Overlap overlap = Overlap::input_first;
  bool commutative = true;
  const Span* result = nullptr;  ///< Of a fold.
};

using Holder = bool (*)(const Executor&, const Trace&, const Offer&);
/// Set while `holding_calls` is.
extern constinit thread_local Holder hold_call;

/// If it returns false, the caller submits the work itself.
inline bool try_to_hold(const Executor& executor, const Trace& trace, const Offer& offer) {
  return holding_calls && hold_call(executor, trace, offer);
}

}  // namespace kiln::detail
