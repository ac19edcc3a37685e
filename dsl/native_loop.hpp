// The state of the range-for loops in a trace.
//
// On the tape, such a loop is its opener, a `pass` with the tree of the body's paths, and two
// `end`s. A path that goes round just ends, and the loop then runs its next path. One that exits
// has a `leave`, and goes on with all the code after the loop; the enclosing body must then be run
// again for the next path. What follows the `end`s is the code after a loop that has run its
// course.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <kiln/core/call_site.hpp>

#include "dsl/decision.hpp"
#include "dsl/digest.hpp"
#include "dsl/elements.hpp"

namespace kiln::detail {

struct Recording;

struct NotedLoop {
  CallSite site;
  Id opener;
};

/// Has one loop run these paths, one after the other, in place of its own. Only the last may exit.
struct LoopProbe {
  std::size_t target = 0;  ///< Among the hook's noted loops.
  std::vector<const Path*> paths = {};
  bool exits = false;
  Id opener = 0;
  std::vector<TapeSpan> rounds = {};  ///< Where the paths that went round lie on the tape.
  bool strayed = false;               ///< Whether a path ended otherwise than it had.
};

/// A loop whose body is being run, with all that a new pass starts from.
struct OpenLoop {
  enum class Runs : std::uint8_t {
    all_paths,
    probed_paths,
    one_exit,  ///< As part of the script of the code around it.
  };

  NotedLoop is;
  bool endless;
  Runs runs = Runs::all_paths;
  std::size_t passes = 0;
  std::size_t stretch;
  std::size_t decided;  ///< By its body, before the loop.
  std::size_t scripted;
  std::uint64_t stage, trail;
  std::uint32_t cells;
  ElementStack::Mark elements;
  Id pass_start = 0;
};

/// An endless loop cannot stop after its last path if that goes round. It then replays a path that
/// exits, as far as that was recorded, and what is left to explore waits.
struct WayOut {
  Id opener;
  std::size_t frame;
  std::vector<Decision> decisions = {};  ///< Empty until that path has ended.
};

struct NativeLoops {
  std::vector<OpenLoop> open;
  std::vector<NotedLoop> noted;
  std::vector<WayOut> ways_out;
  std::optional<std::vector<Decision>> waiting;  ///< While a way out is replayed.
  LoopProbe* probe = nullptr;

  void clear() {
    open.clear();
    noted.clear();
    ways_out.clear();
    waiting.reset();
    probe = nullptr;
  }
};

/// Ends a path at the end of the innermost body or, if it is not zero, of a pass of the loop
/// `opener`. False if the path was only replayed as a way out.
bool end_path(Recording& recording, Id opener);

/// Records the two `end`s of a loop.
void close_loop(Recording& recording, Id opener);

/// The loops on this host thread that `break_loop` can leave.
extern constinit thread_local std::size_t host_loops;

}  // namespace kiln::detail
