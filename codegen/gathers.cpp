// Starts a GPU's loads sooner, and joins those of one record.
#include "codegen/gathers.hpp"

#include <algorithm>
#include <tuple>

namespace kiln::detail {
namespace {

// Each takes a register until its `if`.
constexpr std::size_t most_early_loads = 32;

bool is_steady_load(const Node& node, const Recording& recording) {
  if (node.op != Op::load) return false;
  const Resource& resource = recording.resources[resource_of(node)];
  return resource.space == Resource::Space::global && !resource.changes;
}

class ConditionMover {
 public:
  ConditionMover(const Code& code, const Recording& recording)
      : code_(code), recording_(recording), series_of_(code.nodes.size()) {}

  Sequence run() && {
    for (const Id id : code_.order) visit(id);
    end_series();
    return std::move(blocks_.back().before);
  }

 private:
  // A series starts with an `if`, and ends at a loop, a barrier, or anything that can break.
  struct Block {
    Sequence before = {};
    Sequence series = {};
    std::size_t number = 0;  // Of the series, or zero.
    std::size_t early_loads = 0;
    bool interrupts = false;
  };

  void visit(Id id) {
    const Op op = code_[id].op;
    if (op == Op::begin_if) {
      if (blocks_.back().number == 0) blocks_.back().number = ++series_count_;
      move_loads_of(code_[id].in[0]);
    }
    if (op == Op::break_loop || op == Op::barrier || opens_loop(op)) {
      end_series();
      for (Block& block : blocks_) block.interrupts = true;
    }
    if (op == Op::begin_else || op == Op::end) {
      end_series();
      const Block inner = std::move(blocks_.back());
      blocks_.pop_back();
      for (const Id each : inner.before) append(each);
      append(id);
      if (inner.interrupts && op == Op::end) end_series();
      if (op == Op::begin_else) blocks_.push_back({.interrupts = inner.interrupts});
      return;
    }
    append(id);
    series_of_[id] = blocks_.back().number;
    if (opens_region(op)) blocks_.emplace_back();
  }

  void append(Id id) {
    Block& block = blocks_.back();
    (block.number != 0 ? block.series : block.before).push_back(id);
  }

  void end_series() {
    Block& block = blocks_.back();
    for (const Id id : block.series) {
      if (series_of_[id] != moved) block.before.push_back(id);
      if (series_of_[id] == moved) series_of_[id] = 0;
    }
    block = {.before = std::move(block.before), .interrupts = block.interrupts};
  }

  [[nodiscard]] bool is_in_series(Id id) const { return series_of_[id] == blocks_.back().number; }

  // Whether it is an index that can be computed before the series. `budget` bounds the search.
  [[nodiscard]] bool can_move(Id id, int& budget) const {
    if (!is_in_series(id)) return true;
    const Node& node = code_[id];
    return --budget >= 0 && is_pure(node.op) && node.op < Op::builtin &&
           std::ranges::all_of(node.in, [&](Id x) { return can_move(x, budget); });
  }

  void move(Id id) {
    if (!is_in_series(id)) return;
    for (const Id operand : code_[id].in) move(operand);
    blocks_.back().before.push_back(id);
    series_of_[id] = moved;
  }

  void move_loads_of(Id condition, int depth = 4) {
    if (depth == 0 || !is_in_series(condition)) return;
    const Node& node = code_[condition];
    int budget = 32;
    if (is_pure(node.op)) {
      for (const Id operand : node.in) move_loads_of(operand, depth - 1);
    } else if (is_steady_load(node, recording_) && can_move(node.in[0], budget) &&
               blocks_.back().early_loads++ < most_early_loads) {
      move(condition);
    }
  }

  static constexpr std::size_t moved = SIZE_MAX;

  const Code& code_;
  const Recording& recording_;
  std::vector<std::size_t> series_of_;  // By node.
  std::size_t series_count_ = 0;
  std::vector<Block> blocks_ = std::vector<Block>(1);
};

}  // namespace

Code with_early_conditions(Code code, const Recording& recording) {
  code.order = ConditionMover(code, recording).run();
  return code;
}

std::map<Id, WordLoad> find_word_loads(const Code& code, const Recording& recording,
                                       std::span<const Alignment> alignments) {
  using Word = std::tuple<std::size_t, Id, std::size_t>;  // Its resource, index and place.
  std::vector<std::map<Word, Id>> fetched(1);             // By block.
  std::map<Id, WordLoad> loads;
  for (const Id id : code.order) {
    const Node& node = code[id];
    if (node.op == Op::begin_else || node.op == Op::end) fetched.pop_back();
    if (node.op == Op::begin_else || opens_region(node.op)) fetched.emplace_back();
    if (!is_steady_load(node, recording)) continue;
    const std::size_t r = resource_of(node);
    const Type& type = *recording.resources[r].type;
    const std::size_t bytes = type.size % 16 == 0 ? 16 : 8;
    const std::size_t size = size_of(node.kind);
    const std::size_t offset = type.leaves[node.leaf].offset;
    // A driver joins the members of a type that is itself aligned.
    if (r >= alignments.size() || alignments[r] == Alignment::none || type.size % bytes != 0 ||
        type.align >= bytes || size < 4 || offset % size != 0) {
      continue;
    }
    const Word word = {r, node.in[0], offset / bytes};
    const auto block =
        std::ranges::find_if(fetched, [&](const auto& words) { return words.contains(word); });
    if (block == fetched.end()) {
      fetched.back()[word] = id;
    } else {
      const Id first = block->at(word);
      loads[first] = loads[id] = {first, bytes};
    }
  }
  return loads;
}

}  // namespace kiln::detail
