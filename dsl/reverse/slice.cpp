// Cuts out of some code what a few of its nodes need.
#include <algorithm>
#include <unordered_map>

#include "dsl/marks.hpp"
#include "dsl/optimise/cost.hpp"
#include "dsl/reverse/reverse.hpp"

namespace kiln::detail {
namespace {

class Slicer {
 public:
  Slicer(const Code& code, const Sequence& order, std::size_t first_array,
         std::span<const Adjoint::Loop> bound)
      : code_(code),
        order_(order),
        bound_(bound),
        region_(code.nodes.size()),
        needed_(code.nodes.size()) {
    Sequence open = {0};
    Sequence loops;
    for (const Id id : order) {
      const Node& node = code[id];
      region_[id] = open.back();
      if (opens_region(node.op)) open.push_back(id);
      if (opens_loop(node.op)) loops.push_back(id);
      if (node.op == Op::end && opens_loop(code[open.back()].op)) loops.pop_back();
      if (node.op == Op::end) open.pop_back();
      if (node.op == Op::assign) changes_[node.in[0]].push_back(id);
      if (node.op == Op::break_loop) changes_[loops.back()].push_back(id);
      if (node.op == Op::store && resource_of(node) >= first_array) stores_[node.imm].push_back(id);
    }
  }

  Slice run(std::span<const Id> roots) && {
    for (Sequence work(roots.begin(), roots.end()); !work.empty();) {
      const Id id = work.back();
      work.pop_back();
      if (id == 0 || needed_[id] || std::ranges::count(bound_, id, &Adjoint::Loop::counter) != 0)
        continue;
      needed_[id] = true;
      const Node& node = code_[id];
      work.insert(work.end(), node.in.begin(),
                  mark_of(node) == Mark::sloped ? node.in.begin() + 1 : node.in.end());
      work.push_back(region_[id]);
      const Sequence& more = node.op == Op::load ? stores_[node.imm] : changes_[id];
      work.insert(work.end(), more.begin(), more.end());
    }
    return collect();
  }

 private:
  [[nodiscard]] bool is_bound(Id id) const {
    return std::ranges::count(bound_, id, &Adjoint::Loop::opener) != 0;
  }

  [[nodiscard]] Id bound_loop_around(Id id) const {
    while (id != 0 && !is_bound(id)) id = region_[id];
    return id;
  }

  [[nodiscard]] Slice collect() const {
    Slice slice;
    for (const Id id : order_) {
      const Node& node = code_[id];
      const bool closes = node.op == Op::begin_else || node.op == Op::end;
      if (!needed_[closes ? region_[id] : id]) continue;
      slice.order.push_back(id);
      slice.has_loops = slice.has_loops || (opens_loop(node.op) && !is_bound(id));
      if (node.op == Op::assign && bound_loop_around(id) != bound_loop_around(node.in[0]))
        slice.carries = true;
      if (is_slow_math(node) || node.op == Op::call) slice.time += 30;
      if (is_float(node.kind) && !is_statement(node.op)) slice.time += node.op == Op::load ? 4 : 1;
    }
    return slice;
  }

  const Code& code_;
  const Sequence& order_;
  std::span<const Adjoint::Loop> bound_;
  Sequence region_;
  std::vector<bool> needed_;
  std::unordered_map<Id, Sequence> changes_;  // A variable's assignments, and a loop's breaks.
  std::unordered_map<std::uint64_t, Sequence> stores_;
};

}  // namespace

Slice slice_of(const Code& code, const Sequence& order, std::span<const Id> roots,
               std::size_t first_array, std::span<const Adjoint::Loop> bound) {
  return Slicer(code, order, first_array, bound).run(roots);
}

}  // namespace kiln::detail
