// Moves out of loops what they do not change.
#include <algorithm>

#include "dsl/optimise/optimise.hpp"
#include "dsl/optimise/ranges.hpp"

namespace kiln::detail {
namespace {

class Hoister {
 public:
  Hoister(Code& code, const Recording& recording, const Facts& facts, bool floats_too)
      : code_(code),
        recording_(recording),
        ranges_(code, facts),
        floats_too_(floats_too),
        depth_(code.nodes.size()) {}

  void run() {
    for (const Id id : code_.order) {
      const Node& node = code_[id];
      if (opens_region(node.op)) blocks_.push_back({opens_loop(node.op), surely_runs(node), {}});
      depth_[id] = target_depth(node);
      blocks_[depth_[id]].order.push_back(id);
      if (node.op == Op::break_loop) {
        std::find_if(blocks_.rbegin(), blocks_.rend(), [](const Block& b) {
          return b.loop;
        })->certain = false;
      }
      if (node.op != Op::end) continue;
      const Sequence region = std::move(blocks_.back().order);
      blocks_.pop_back();
      blocks_.back().order.insert(blocks_.back().order.end(), region.begin(), region.end());
    }
    code_.order = std::move(blocks_.front().order);
  }

 private:
  struct Block {
    bool loop;
    bool certain;  // Whether whatever enters the region gets as far as the present node.
    Sequence order;
  };

  [[nodiscard]] bool surely_runs(const Node& region) const {
    if (region.op != Op::begin_for) return region.op == Op::begin_loop;
    const Interval first = ranges_[region.in[0]];
    return first.high < ranges_[region.in[1]].low && (region.kind != Kind::u64 || first.low >= 0);
  }

  [[nodiscard]] bool can_move(const Node& node) const {
    if (node.op == Op::load) return !recording_.resources[resource_of(node)].changes;
    return is_pure(node.op) && node.op < Op::list && (floats_too_ || !is_float(node.kind));
  }

  // The outermost block that holds the node's operands and a loop that the node may leave.
  [[nodiscard]] std::size_t target_depth(const Node& node) const {
    std::size_t target = blocks_.size() - 1;
    if (!can_move(node)) return target;
    const std::size_t least =
        std::max({depth_[node.in[0]], depth_[node.in[1]], depth_[node.in[2]]});
    // What may fault, or takes long, moves only to where it would have run anyway.
    const bool careful = can_fault(node) || node.op == Op::builtin || node.op == Op::table;
    for (std::size_t depth = target; depth > least && (blocks_[depth].certain || !careful);
         --depth) {
      if (blocks_[depth].loop) target = depth - 1;
    }
    return target;
  }

  Code& code_;
  const Recording& recording_;
  const Ranges ranges_;
  bool floats_too_;
  std::vector<std::size_t> depth_;  // By node: the block that it is in.
  std::vector<Block> blocks_ = {{false, true, {}}};
};

}  // namespace

void hoist_invariants(Code& code, const Recording& recording, const Facts& facts, bool floats_too) {
  Hoister(code, recording, facts, floats_too).run();
}

}  // namespace kiln::detail
