// Turns the exits of a native loop into breaks.
#include "dsl/exits.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "dsl/passes.hpp"

namespace kiln::detail {

Id LoopExits::declare(Kind kind) {
  const Id zero = code_->constant(kind, 0);
  return code_->append(declarations_, {.op = Op::variable, .kind = kind, .in = {zero}});
}

void LoopExits::add(Sequence sequel, std::span<const LoopExits> outer, Sequence& out) {
  Code& code = *code_;
  std::unordered_set<Id> visible(sequel.begin(), sequel.end());
  for (const LoopExits& loop : outer)
    visible.insert(loop.declarations_.begin(), loop.declarations_.end());

  Sequence reads;
  std::unordered_map<Id, Id> passed;
  const auto pass_out = [&](Id id) {
    const Kind kind = code[id].kind;
    const bool is_variable = code[id].op == Op::variable;
    const Id variable = declare(kind);
    const Id value =
        is_variable ? code.append(out, {.op = Op::read, .kind = kind, .in = {id}}) : id;
    code.append(out, {.op = Op::assign, .kind = kind, .in = {variable, value}});
    return is_variable ? variable
                       : code.append(reads, {.op = Op::read, .kind = kind, .in = {variable}});
  };
  for (const Id id : sequel) {
    for (std::size_t k = 0; k < Node{}.in.size(); ++k) {
      const Id operand = code[id].in[k];
      if (operand < opener_ || is_leaf(code[operand].op) || visible.contains(operand)) continue;
      if (!passed.contains(operand)) passed[operand] = pass_out(operand);
      code[id].in[k] = passed[operand];
    }
  }
  sequel.insert(sequel.begin(), reads.begin(), reads.end());
  sequels_.push_back(std::move(sequel));

  if (exit_taken_ == 0) exit_taken_ = declare(Kind::i32);
  const Id number = code.constant(Kind::i32, sequels_.size());
  code.append(out, {.op = Op::assign, .kind = Kind::i32, .in = {exit_taken_, number}});
  code.append(out, {.op = Op::break_loop});
}

// After a plain `break`, the sequels are all alike, and merging leaves one of them and no test.
void LoopExits::assemble(const Sequence& body, Sequence rest, Sequence& out) && {
  Code& code = *code_;
  out.insert(out.end(), declarations_.begin(), declarations_.end());
  out.push_back(opener_);
  out.insert(out.end(), body.begin(), body.end());
  code.append(out, {.op = Op::end});
  if (!any()) return;
  if (code[opener_].op == Op::begin_loop) {
    rest = std::move(sequels_.back());
    sequels_.pop_back();
  }
  const Id taken = code.append(out, {.op = Op::read, .kind = Kind::i32, .in = {exit_taken_}});
  for (; any(); sequels_.pop_back()) {
    const Id number = code.constant(Kind::i32, sequels_.size());
    const Id condition = code.append(out, {.op = Op::equal, .in = {taken, number}});
    Sequence merged;
    merge_branch(code, condition, std::move(sequels_.back()), std::move(rest), false, merged);
    rest = std::move(merged);
  }
  out.insert(out.end(), rest.begin(), rest.end());
}

}  // namespace kiln::detail
