// Drops dead code and puts the rest in a canonical order: statements stay as they were written, and
// each value is computed just before its first use, operands left to right.
#include <algorithm>
#include <unordered_map>

#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// The nodes with an effect, what they need, and the regions around them. An `else` or `end` lives
// with its region.
std::vector<bool> find_live(const Code& code) {
  std::vector<Id> region(code.nodes.size());
  std::unordered_map<Id, Sequence> assignments;
  Sequence open = {0};
  Sequence work;
  for (const Id id : code.order) {
    const Op op = code[id].op;
    region[id] = open.back();
    if (opens_region(op)) open.push_back(id);
    if (op == Op::end) open.pop_back();
    if (op == Op::assign) assignments[code[id].in[0]].push_back(id);
    if (op >= Op::store && op <= Op::output) work.push_back(id);
  }
  std::vector<bool> live(code.nodes.size());
  while (!work.empty()) {
    const Id id = work.back();
    work.pop_back();
    if (id == 0 || live[id]) continue;
    live[id] = true;
    work.insert(work.end(), code[id].in.begin(), code[id].in.end());
    work.push_back(region[id]);
    if (code[id].op == Op::variable) {
      work.insert(work.end(), assignments[id].begin(), assignments[id].end());
    }
  }
  return live;
}

Sequence live_order(const Code& code) {
  const std::vector<bool> live = find_live(code);
  Sequence order;
  Sequence open;
  for (const Id id : code.order) {
    const Op op = code[id].op;
    if (opens_region(op)) open.push_back(id);
    const bool marker = op == Op::begin_else || op == Op::end;
    if (live[marker ? open.back() : id]) order.push_back(id);
    if (op == Op::end) open.pop_back();
  }
  return order;
}

class Scheduler {
 public:
  Scheduler(const Code& code, const Recording& recording)
      : old_(code), recording_(recording), placed_(code.nodes.size()), depth_(code.nodes.size()) {}

  Code run() && {
    for (const Id id : live_order(old_)) visit(id);
    return renumbered(blocks_.front().order);
  }

 private:
  // A value waits in its own block until it is needed, or until a statement could change it.
  struct Block {
    Sequence order;
    Sequence loads;
    Sequence reads;
    std::unordered_map<Id, Sequence> reads_of;
  };

  void visit(Id id) {
    const Node& node = old_[id];
    Block& block = blocks_.back();
    if (!is_statement(node.op)) {
      depth_[id] = static_cast<std::uint32_t>(blocks_.size() - 1);
      if (node.op == Op::read) {
        block.reads.push_back(id);
        block.reads_of[node.in[0]].push_back(id);
      }
      if (node.op == Op::load && recording_.resources[resource_of(node)].changes) {
        block.loads.push_back(id);
      }
      return;
    }
    for (const Id operand : node.in) place(operand);
    if (node.op == Op::assign) flush(block.reads_of[node.in[0]]);
    if (node.op >= Op::store && node.op <= Op::barrier) flush(block.loads);
    placed_[id] = true;
    if (opens_region(node.op)) {
      blocks_.push_back({.order = {id}, .loads = {}, .reads = {}, .reads_of = {}});
    } else if (node.op == Op::end) {
      close_region(id);
    } else {
      block.order.push_back(id);
    }
  }

  // A region joins its block last, after all that it asked of that block.
  void close_region(Id end) {
    Sequence region = std::move(blocks_.back().order);
    blocks_.pop_back();
    region.push_back(end);
    Block& block = blocks_.back();
    flush(block.reads);
    flush(block.loads);
    block.order.insert(block.order.end(), region.begin(), region.end());
  }

  void flush(Sequence& waiting) {
    for (const Id id : waiting) place(id);
    waiting.clear();
  }

  // Iterative, because an unrolled host loop makes chains of any length.
  void place(Id root) {
    stack_.push_back(root);
    while (!stack_.empty()) {
      const Id id = stack_.back();
      const auto waits = [&](Id x) { return x != 0 && !placed_[x] && !is_leaf(old_[x].op); };
      if (!waits(id)) {
        stack_.pop_back();
      } else if (const auto* next = std::ranges::find_if(old_[id].in, waits);
                 next != old_[id].in.end()) {
        stack_.push_back(*next);
      } else {
        placed_[id] = true;
        blocks_[depth_[id]].order.push_back(id);
      }
    }
  }

  [[nodiscard]] Code renumbered(const Sequence& order) const {
    Code code;
    code.tables = old_.tables;
    std::vector<Id> ids(old_.nodes.size());
    for (const Id id : order) {
      Node node = old_[id];
      if (node.op == Op::end && code[code.order.back()].op == Op::begin_else) code.order.pop_back();
      for (Id& operand : node.in) {
        if (is_leaf(old_[operand].op) && ids[operand] == 0) ids[operand] = code.add(old_[operand]);
        operand = ids[operand];
      }
      ids[id] = code.append(code.order, node);
    }
    return code;
  }

  const Code& old_;
  const Recording& recording_;
  std::vector<bool> placed_;
  std::vector<std::uint32_t> depth_;
  std::vector<Block> blocks_ = std::vector<Block>(1);
  Sequence stack_;
};

}  // namespace

void drop_dead_code(Code& code) { code.order = live_order(code); }

Code schedule(const Code& code, const Recording& recording) {
  return Scheduler(code, recording).run();
}

}  // namespace kiln::detail
