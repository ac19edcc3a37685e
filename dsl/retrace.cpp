// Lists the paths of a body, and traces a hook again.
#include "dsl/retrace.hpp"

#include <algorithm>
#include <unordered_map>

namespace kiln::detail {
namespace {

class PathFinder {
 public:
  PathFinder(const std::vector<Node>& tape, Id scope) : tape_(tape) {
    std::vector<Id> open;
    for (Id id = scope + 1; id < tape[scope].imm; ++id) {
      const Op op = tape[id].op;
      if (op == Op::begin_else || op == Op::end) closers_.try_emplace(open.back(), id);
      if (op == Op::end) open.pop_back();
      if (op == Op::branch || op == Op::scope || op == Op::pass || opens_region(op))
        open.push_back(id);
    }
    follow(scope + 1, {}, 0);
  }

  Paths paths;

 private:
  static Path with(Path path, bool outcome) {
    path.push_back(outcome);
    return path;
  }

  // `entered` counts the inner loops that the path has yet to leave.
  void follow(Id id, Path path, std::size_t entered) {
    for (;; ++id) {
      const Op op = tape_[id].op;
      if (op == Op::begin_else || op == Op::end) {
        if (entered == 0) paths.to_the_end.push_back(path);
        return;
      }
      if (op == Op::leave && entered-- == 0) return paths.to_an_exit.push_back(path);
      const bool native = opens_loop(op) && tape_[id + 1].op == Op::pass;
      if (op == Op::branch) follow(id + 1, with(path, true), entered);
      if (native) follow(id + 2, with(path, true), entered + 1);
      if (native && op == Op::begin_loop) return;
      if (op == Op::branch || native) path.push_back(false);
      if (op == Op::branch || op == Op::scope || opens_region(op)) id = closers_.at(id);
    }
  }

  const std::vector<Node>& tape_;
  std::unordered_map<Id, Id> closers_;  // Of a branch, its `begin_else`.
};

}  // namespace

Paths paths_of(const Recording& r, Id scope) { return PathFinder(r.tape, scope).paths; }

void keep_ends(std::vector<Path>& paths, std::size_t each) {
  const auto kept = static_cast<std::ptrdiff_t>(each);
  if (paths.size() > 2 * each) paths.erase(paths.begin() + kept, paths.end() - kept);
}

std::size_t Retracer::affordable() const {
  constexpr std::size_t least_probes = 4;
  return std::max(probed_nodes / (original.tape.size() - original.hooks.back().scope),
                  least_probes);
}

void Retracer::trace(Recording& r) {
  r.parameters = original.parameters;
  r.hooks = original.hooks;
  r.hooks.back().scope = r.cursor;
  r.slots.assign(original.slots.data(), original.slots.data() + inherited.slots);
  r.resources.assign(original.resources.data(), original.resources.data() + inherited.resources);
  r.carrying.of_original = &carried_;
  record_last_hook(r, results_, body_);
  for (const Resource& resource : r.resources) owners_.insert(resource.owner);
}

}  // namespace kiln::detail
