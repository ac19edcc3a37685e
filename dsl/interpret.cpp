// Runs lowered code on the host, for derivatives of lambdas that are called on plain values.
#include <map>
#include <tuple>

#include <kiln/core/error.hpp>
#include <kiln/dsl/reference.hpp>

#include "dsl/evaluate.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

class Interpreter {
 public:
  Interpreter(const Code& code, const Recording& recording, std::int64_t index,
              std::span<Term> outputs)
      : recording_(recording),
        outputs_(outputs),
        code_(code),
        bits_(code_.nodes.size()),
        closer_(find_closers(code_)) {
    for (Id id = 1; id < bits_.size(); ++id) {
      bits_[id] = code_[id].op == Op::index ? index : known_bits(code_[id]);
    }
  }

  // Runs from `at` to the end of its block. Returns false after a break.
  bool run_block(std::size_t at) {
    for (; at < code_.order.size(); ++at) {
      const Id id = code_.order[at];
      const Op op = code_[id].op;
      if (op == Op::begin_else || op == Op::end) break;
      if (op == Op::break_loop) return false;
      if (op == Op::begin_if) {
        const std::size_t middle = closer_[at];
        const bool has_else = code_[code_.order[middle]].op == Op::begin_else;
        const bool holds = bits_[code_[id].in[0]] != 0;
        if ((holds || has_else) && !run_block((holds ? at : middle) + 1)) return false;
        at = has_else ? closer_[middle] : middle;
      } else if (opens_region(op)) {
        run_loop(id, at + 1);
        at = closer_[at];
      } else {
        step(id);
      }
    }
    return true;
  }

 private:
  [[nodiscard]] std::uint64_t known_bits(const Node& node) const {
    return node.op == Op::slot       ? recording_.slots[node.imm].bits
           : node.op == Op::constant ? node.imm
                                     : 0;
  }

  void run_loop(Id id, std::size_t body) {
    const Node& node = code_[id];
    const bool counts = node.op == Op::begin_for;
    bits_[id] = bits_[node.in[0]];
    while (!counts || evaluate({.op = Op::less}, node.kind, {bits_[id], bits_[node.in[1]]}) != 0) {
      if (!run_block(body)) return;
      if (counts) bits_[id] = evaluate({.op = Op::add}, node.kind, {bits_[id], 1});
    }
  }

  void step(Id id) {
    const Node& node = code_[id];
    const Bits in = {bits_[node.in[0]], bits_[node.in[1]], bits_[node.in[2]]};
    if (node.op == Op::variable || node.op == Op::read || node.op == Op::opaque) {
      bits_[id] = in[0];
    } else if (node.op == Op::table) {
      bits_[id] = known_bits(code_.tables[node.imm][in[0]]);
    } else if (node.op == Op::assign) {
      bits_[node.in[0]] = in[1];
    } else if (node.op == Op::output) {
      outputs_[node.leaf] = {.bits = in[0], .kind = node.kind};
    } else if (node.op == Op::load || node.op == Op::store) {
      bits_[id] = access(node, in);
    } else if (node.op <= Op::builtin) {
      bits_[id] = evaluate(node, operand_type(code_, node), in);
    } else {
      only_on_device();
    }
  }

  std::uint64_t access(const Node& node, const Bits& in) {
    const Resource& resource = recording_.resources[resource_of(node)];
    host_index({.bits = in[0], .kind = Kind::i64}, resource.count);
    if (resource.space == Resource::Space::private_array) {
      std::uint64_t& cell = arrays_[{resource_of(node), in[0], node.leaf}];
      return node.op == Op::store ? cell = in[1] : cell;
    }
    if (node.op == Op::store || resource.fetch == nullptr) only_on_device();
    std::uint64_t bits = 0;
    const Type& type = *resource.type;
    resource.fetch(resource.owner.get(),
                   (resource.first + in[0]) * type.size + type.leaves[node.leaf].offset, &bits,
                   size_of(node.kind));
    return bits;
  }

  [[noreturn]] static void only_on_device() {
    throw UsageError(
        "On the host, kiln::grad cannot write to buffers or call OpenCL C. Run it on a device.");
  }

  const Recording& recording_;
  std::span<Term> outputs_;
  const Code& code_;
  std::vector<std::uint64_t> bits_;
  std::vector<std::size_t> closer_;  // By position: where a block's `else` or `end` is.
  std::map<std::tuple<std::size_t, std::uint64_t, std::uint16_t>, std::uint64_t> arrays_;
};

}  // namespace

void interpret(const Recording& recording, std::span<Term> outputs) {
  interpret(lower(recording, recording.hooks.front(), {}), recording, 0, outputs);
}

void interpret(const Code& code, const Recording& recording, std::int64_t index,
               std::span<Term> outputs) {
  Interpreter(code, recording, index, outputs).run_block(0);
}

}  // namespace kiln::detail
