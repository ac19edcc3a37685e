// What a trace records: a tape of nodes, and the host values and resources that they refer to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <kiln/dsl/memory.hpp>

#include "core/scoped_value.hpp"
#include "dsl/carry.hpp"
#include "dsl/elements.hpp"
#include "dsl/ir.hpp"
#include "dsl/native_loop.hpp"
#include "dsl/number_table.hpp"
#include "dsl/optimise/interval.hpp"
#include "dsl/probe.hpp"

namespace kiln::detail {

inline constexpr std::size_t max_paths = 256;
inline constexpr std::size_t max_decisions = 256;
inline constexpr std::size_t max_nesting = 64;
inline constexpr std::size_t max_nodes = 1 << 20;
inline constexpr std::size_t max_resources = 1024;
inline constexpr std::size_t max_private_bytes = 1 << 14;

/// A host scalar that becomes a kernel argument.
struct Slot {
  std::uint64_t bits;
  const void* origin;
  Kind kind;
  bool temporary;
};

/// The slots that hold a host's table: all the entries' first scalars, then their second ones.
struct HostTable {
  const Type* type;
  std::size_t count;
  std::size_t first_slot;
};

/// A traced function.
struct Hook {
  std::string_view name;
  std::size_t first_parameter;  ///< In `Recording::parameters`.
  std::size_t parameter_count;
  const Type* result;
  Id scope;  ///< Its first node.
};

/// One use of an external function.
struct ExternalCall {
  std::shared_ptr<const External> function;
  std::vector<std::uint32_t> handles;
};

/// Something that a hook uses, and that must hear of each call of the kernel.
class Sentry {
 public:
  virtual ~Sentry() = default;

  /// Before anything is queued. `runs_once` is `Skeleton::runs_hooks_once`.
  virtual void before_call(unsigned uses, bool runs_once) = 0;
  /// Once the kernels are queued. It may wait for them, and throw what they found.
  virtual void after_call(unsigned uses) = 0;
};

struct PostedSentry {
  std::shared_ptr<Sentry> sentry;
  unsigned uses;  ///< Bits whose meaning is the sentry's own.
};

/// What tracing finds out about one axis of a launch.
struct AxisUse {
  bool used = false;
  /// Whether the hook being traced runs only within [low, high), which a stencil may then narrow.
  bool interior = false;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// One coordinate of a flat index that shaped views have made. Those of one index lie in order.
struct NotedCoordinate {
  Id index;
  Id node;
  std::size_t axis;
  std::size_t extent;
  AxisUse* own;
  Interval shift;
};

/// A node of the current activation. It is written in two halves, as its callers will copy it: a
/// processor stalls on a load that spans several recent stores.
[[gnu::always_inline]] inline Term term_of(Id node, Kind kind) {
#if defined(__GNUC__) && UINTPTR_MAX == UINT64_MAX
  using Half = std::uint32_t __attribute__((vector_size(16)));
  static_assert(offsetof(Term, node) == 16 && offsetof(Term, kind) == 24);
  const Half halves[2] = {{}, {node, current_activation(), static_cast<std::uint32_t>(kind), 0}};
  Term term;
  std::memcpy(static_cast<void*>(&term), halves, sizeof term);
  return term;
#else
  return {.node = node, .activation = current_activation(), .kind = kind};
#endif
}

/// The tape holds the tree of all paths, depth first: `branch`, the rest of the body if it is true,
/// `begin_else`, the rest if it is false, `end`.
struct Recording {
  std::vector<Node> tape;
  std::vector<Hook> hooks;
  std::vector<const Type*> parameters;  ///< Null is the index.
  std::vector<Slot> slots;
  std::vector<Resource> resources;
  std::vector<ExternalCall> calls;
  std::vector<CallSite> sites;
  std::vector<PostedSentry> sentries;
  bool has_loops = false;
  bool has_atomics = false;
  bool uses_group = false;    ///< Whether any node `works_with_group`.
  bool changes_copy = false;  ///< Whether a copy of an element was assigned.
  /// Whether kernels take the hooks' arguments from a table of their own: see `unpack_macro`.
  bool unpacks = false;
  /// The hooks in which probing found nothing. It outlasts `clear`.
  std::unordered_set<std::uint64_t> probed;
  std::size_t sharers = 0;  ///< The traces that hold it, besides one.

  [[nodiscard]] std::span<const Type* const> parameters_of(const Hook& hook) const {
    return std::span(parameters).subspan(hook.first_parameter, hook.parameter_count);
  }

  // The rest matters only while a hook is being recorded.

  /// A body that is being run.
  struct Frame {
    std::uint32_t activation = 0;
    std::size_t first_decision = 0;
    std::size_t decided = 0;   ///< How many decisions it has passed.
    std::uint64_t place = 0;   ///< Equal for the copies of this body on different paths.
    std::uint64_t stage = 0;   ///< Equal for the copies of the code that is being run.
    std::uint64_t trail = 0;   ///< Different for those.
    std::uint32_t bodies = 0;  ///< Entered since the stage began.
    Id last_effect = 0;        ///< Loads before this may be stale.
    Script script = {};        ///< In a probe, the one path to follow.
  };

  std::vector<std::uint32_t> kept_slots;  ///< Those of `kept_number`.
  std::vector<Decision> decisions;
  std::vector<Decision> scripted;  ///< Those that a probe's scripts have made.
  std::vector<Frame> frames;
  Carrying carrying;
  NativeLoops native;
  std::vector<HostTable> host_tables;
  std::vector<NotedCoordinate> coordinates;  ///< By index.
  std::vector<NotedBody> user_bodies;
  /// Arguments that the functions being run have changed, with the activations that own them.
  std::vector<std::pair<Cell*, std::uint32_t>> outdated;
  Probe* probe = nullptr;  ///< Set if this recording is one.
  ElementStack elements;
  Id cursor = 0;          ///< Short of the tape's end while a path's known beginning is replayed.
  std::size_t loops = 0;  ///< The open ones that `break_loop` can leave.
  NumberTable occurrences;
  NumberTable shared_slots;
  std::string error;
  bool escaped = false;     ///< Whether the error is the use of a value outside its body.
  bool used_stale = false;  ///< Whether it is the use of a value that a function changed.

  void note_effect() { frames.back().last_effect = cursor; }
  [[nodiscard]] bool replaying() const { return cursor < tape.size(); }

  /// Appends `node`, or checks it against the tape during a replay.
  [[gnu::always_inline]] Id record(const Node& node) {
    if (cursor != tape.size() || tape.size() == tape.capacity()) {
      return record_with_checks(node.op, node.kind, node.leaf, node.in[0], node.in[1], node.in[2],
                                node.imm);
    }
    // Member by member, so that a new node need not pass through the stack.
    Node& added = tape.emplace_back();
    added.op = node.op;
    added.kind = node.kind;
    added.leaf = node.leaf;
    added.in = {node.in[0], node.in[1], node.in[2]};
    added.imm = node.imm;
    return cursor++;
  }
  /// Records a node and returns it as a term of the current activation.
  [[gnu::always_inline]] Term value(const Node& node) { return term_of(record(node), node.kind); }
  /// The node that holds the present value of `x` as `kind`.
  Id operand(const Term& x, Kind kind) {
    if (x.node == 0 || x.variable || x.kind != kind) return recorded_operand(x, kind);
    check_alive(x.activation);
    return x.node;
  }
  /// Throws unless `activation` is still going.
  void check_alive(std::uint32_t activation) {
    if (activation == current_activation()) return;
    for (const Frame& frame : frames) {
      if (frame.activation == activation) return;
    }
    if (carrying.find(activation) == nullptr) fail_escaped();
  }
  /// Throws a `UsageError` now, and again when the body returns.
  [[noreturn, gnu::cold]] void fail(std::string_view message);
  [[noreturn]] void fail_replay();

  void clear();

 private:
  // A warm call records all over again, so the rare cases stay out of line.
  [[gnu::noinline]] Id record_with_checks(Op op, Kind kind, std::uint16_t leaf, Id a, Id b, Id c,
                                          std::uint64_t imm);
  [[gnu::noinline]] Id recorded_operand(const Term& x, Kind kind);
  [[noreturn]] void fail_escaped();
};

inline bool is_private_access(const Node& node, const Recording& recording) {
  return touches_memory(node.op) &&
         recording.resources[resource_of(node)].space == Resource::Space::private_array;
}

/// The recording of the hook that this thread is tracing, or null.
extern constinit thread_local Recording* active_recording;

/// While it lasts, this thread traces nothing, so that it may run calls of its own.
class NotTracing {
  ScopedValue<Recording*> recording_{active_recording, nullptr};
  ScopedValue<std::uint32_t> activation_{current_activation(), 0};
  ScopedValue<bool> carries_{carries_cells(), false};
};

[[noreturn, gnu::cold]] void refuse_on_host(std::string_view what);

/// Throws if nothing is being traced; `what` names the feature.
inline Recording& recording_for(std::string_view what) {
  if (active_recording == nullptr) refuse_on_host(what);
  return *active_recording;
}

/// Throws if the items of a group may be at different copies of the present code.
void require_whole_group(Recording& recording);

/// Its place in `Recording::sites`.
std::uint16_t site_number(Recording& recording, CallSite site);

/// Its place in `Recording::calls`.
std::size_t call_number(Recording& recording, const ExternalCall& call);

/// Records a node of another recording, whose `calls` those are. It touches no memory, and its
/// operands are this recording's already.
Id record_copy(Recording& recording, Node node, std::span<const ExternalCall> calls);

/// The host number `value`, which follows from the object at `origin` and from nothing else. Unlike
/// a user's scalar, it is one argument however often it is used.
Term kept_number(const void* origin, std::uint64_t value);

/// Runs `body` once for each of its paths, and records `results` as their outputs. Returns the
/// scope's node. `slopes` asks for the outputs' derivatives by that many seeds.
Id explore(Recording& recording, std::span<Term> results, Body body, std::uint16_t slopes = 0);
/// As `explore`, but runs `body` on one path only, and records no branch.
Id explore_path(Recording& recording, std::span<Term> results, Body body, const Path& path);

/// Gives the innermost body a new activation, in which what was loaded before may be stale.
void start_activation(Recording& recording);
/// Takes the next decision of the innermost body, whose node was just recorded or `replayed`.
Decision pass_decision(Recording& recording, const Decision& first_time, bool replayed);
/// Closes the finished decisions from `first` on, and turns the last one left, if there is one.
bool open_next_path(Recording& recording, std::size_t first);
/// Throws if `paths` is past the limit.
void check_paths(Recording& recording, std::size_t paths);

/// Adds `hook`, records `body` as its paths with `results` as their outputs, and probes them.
void record_hook(Recording& recording, const Hook& hook, std::span<Term> results, Body body);
/// Only records, for the hook that was added last.
void record_last_hook(Recording& recording, std::span<Term> results, Body body);

}  // namespace kiln::detail
