// What the probes of bodies and of native loops share.
#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "dsl/recording.hpp"

namespace kiln::detail {

/// All the probes of one kind record about this many nodes for a hook, which takes some
/// milliseconds.
inline constexpr std::size_t probed_nodes = 1 << 18;

/// Traces the last hook of a recording again.
class Retracer {
 public:
  Retracer(Recording& recording, Inherited before, std::span<Term> results, Body body)
      : original(recording),
        inherited(before),
        carried_(recording.carrying.known),
        results_(results),
        body_(body) {}

  /// How many probes are worth their time.
  [[nodiscard]] std::size_t affordable() const;
  /// Records into an empty recording, whose probe is set.
  void trace(Recording& probing);

  const Recording& original;
  const Inherited inherited;

 private:
  CarriedByPlace& carried_;
  std::span<Term> results_;
  Body body_;
  std::unordered_set<std::shared_ptr<void>> owners_;  // So that no new buffer takes an old address.
};

struct Paths {
  std::vector<Path> to_the_end;
  std::vector<Path> to_an_exit;
};

/// Those through a `scope` or a `pass`.
Paths paths_of(const Recording& recording, Id scope);
/// Keeps `each` of the first and of the last paths, which are the most unlike.
void keep_ends(std::vector<Path>& paths, std::size_t each);

/// Throws if a pass of a native loop that goes round changes a plain variable.
void probe_native_loops(Retracer& retracer);

}  // namespace kiln::detail
