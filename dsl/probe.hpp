// Finds plain C++ variables that a body changes.
//
// A body is run once for each of its paths, not as often as the device runs it, so such a change
// cannot be traced. It shows when the hook is traced again with that one body run differently: if
// anything else comes out differently, the body has left a mark on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <kiln/dsl/builder.hpp>

#include "dsl/ir.hpp"

namespace kiln::detail {

struct Recording;
struct Probe;

/// How often a body may run on the device, as far as the host knows.
struct Passes {
  bool none = false;
  bool several = false;
};

struct NotedBody {
  BodyOrigin origin;
  Passes passes;
  Id scope;
};

/// What a recording held before its last hook.
struct Inherited {
  std::size_t slots;
  std::size_t resources;
  std::size_t calls;
  std::size_t sites;
};

/// The passes of a body under a `begin_if` or a `begin_for`.
Passes passes_under(const Recording& recording, Id opener);

/// As `explore`, for a body that a user may have written.
Id explore_body(Recording& recording, std::span<Term> results, Body body, const BodyOrigin& origin,
                Passes passes);

/// In a probe that asks for it, runs a body that a replay would skip.
void rehearse(Recording& recording, std::span<Term> results, Body body);

/// Throws if a body in the hook that `body` has just recorded changes a plain variable. A hook of
/// the same outline is probed once.
void probe_last_hook(Recording& recording, Inherited inherited, std::span<Term> results, Body body);

}  // namespace kiln::detail
