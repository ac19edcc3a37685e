// Prints the values and the statements of a function.
#include "codegen/body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "codegen/access.hpp"
#include "codegen/expression.hpp"
#include "codegen/gathers.hpp"
#include "codegen/lanes.hpp"
#include "codegen/literal.hpp"
#include "codegen/tally.hpp"
#include "codegen/uses.hpp"
#include "codegen/writer.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_inlined_length = 72;
constexpr std::string_view item_queries[] = {"global_id",   "local_id",   "group_id",
                                             "global_size", "local_size", "num_groups"};

// Whether lanes that are switched off can divide by it too.
bool is_safe_divisor(const Node& divisor) {
  return divisor.op == Op::constant && point_of(divisor.kind, divisor.imm).low > 0;
}

class Printer {
 public:
  Printer(const Code& code, const Hook& hook, Symbols& symbols, const BodyForm& form)
      : code_(code),
        hook_(hook),
        symbols_(symbols),
        recording_(symbols.recording),
        form_(form),
        out_(code, symbols.target, form),
        inlinable_(find_inlinable(code)),
        texts_(code.nodes.size()),
        ramps_(code.nodes.size()),
        depths_(code.nodes.size()) {
    if (!symbols.target.widen && form.windows == nullptr)
      word_loads_ = find_word_loads(code, recording_, symbols.alignments);
  }

  std::string print() && {
    for (Id id = 1; id < code_.nodes.size(); ++id) {
      if (is_leaf(code_[id].op)) texts_[id] = leaf(id);
    }
    for (const Id id : code_.order) visit(id);
    return std::move(out_).text();
  }

 private:
  // A linear index: its value in the first lane, and what each further lane adds.
  struct Ramp {
    Text first;
    Text step;
  };

  [[nodiscard]] bool varying(Id id) const { return form_.widening && form_.widening->varying[id]; }
  [[nodiscard]] std::size_t lanes(Id id) const { return varying(id) ? form_.lanes : 1; }

  // `x` as a name or a literal, which is cheap to repeat.
  Text repeatable(const Text& x) {
    return x.level == Text::atom && x.source.find_first_of("([") == std::string::npos
               ? x
               : out_.named(x);
  }

  void define(Id id, const Text& x) {
    // A driver fuses a product only within its expression, so the length of names must not decide.
    const bool fuses = symbols_.target.contract && code_[id].op == Op::multiply && is_float(x.kind);
    const bool fits = x.source.size() <= max_inlined_length * (fuses ? 16 : 1);
    texts_[id] = inlinable_[id] && fits ? x : out_.named(x);
  }

  Text leaf(Id id) {
    const Node& node = code_[id];
    const auto number = static_cast<std::uint32_t>(node.imm);
    switch (node.op) {
      case Op::constant: return constant_text(node.kind, node.imm);
      case Op::slot: return from_memory(symbols_.name({Binding::What::slot, number}), node.kind, 1);
      case Op::count: return {symbols_.name({Binding::What::count, number}), Kind::i64};
      case Op::index: return index(id);
      case Op::parameter: return parameter(node);
      default: break;
    }
    const std::string name = fmt::format("{}{}", item_queries[node.imm], node.leaf);
    out_.line(fmt::format("const long {} = {};", name, item_call(node)));
    return {name, Kind::i64};
  }

  Text index(Id id) {
    ramps_[id] = {{"i", Kind::i64}, {"1", Kind::i64}};
    return varying(id) ? counting_text(ramps_[id].first, form_.lanes) : ramps_[id].first;
  }

  [[nodiscard]] Elements in_pack(const std::string& array, const Type& type,
                                 const Leaf& leaf) const {
    if (std::ranges::count(form_.planar, type.id, &Type::id) != 0)
      return plane_of(array, leaf, form_.lanes);
    return {array, leaf.kind, leaf.path, {"0"}, "1", "private"};
  }

  Text parameter(const Node& node) {
    const std::string name = parameter_name(recording_, hook_, node.imm);
    if (node.leaf == uniform_parameter) return {name, Kind::i64};
    const Type& type = *recording_.parameters_of(hook_)[node.imm];
    const Leaf& leaf = type.leaves[node.leaf];
    if (!form_.widening) return from_memory(name + leaf.path, node.kind, 1);
    return out_.named(load_text(in_pack(name, type, leaf), form_.lanes));
  }

  void visit(Id id) {
    const Node& node = code_[id];
    depths_[id] = out_.depth();
    switch (node.op) {
      case Op::list: return;
      case Op::member: return member(id);
      case Op::read: return define(id, texts_[node.in[0]]);
      case Op::table: return table(id);
      case Op::load: return load(id);
      case Op::variable: return declare(id);
      case Op::assign: return assign(node);
      case Op::store:
        return in_vector_array(node) ? store_in_vector_array(node)
                                     : store(elements(id), texts_[node.in[1]]);
      case Op::atomic: return atomic(id);
      case Op::call: return call(id);
      case Op::barrier: return out_.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
      case Op::report:
        return out_.line(fmt::format("kiln_report(kiln_fault, {}, {}, {});",
                                     texts_[node.in[0]].source, texts_[node.in[1]].source,
                                     node.leaf));
      case Op::break_loop: return out_.break_loop();
      case Op::output: return output(node);
      case Op::begin_if: return out_.begin_if(id, texts_[node.in[0]]);
      case Op::begin_for:
      case Op::begin_loop:
        texts_[id] = out_.begin_loop(id, texts_[node.in[0]], texts_[node.in[1]]);
        return;
      case Op::begin_else: return out_.begin_else();
      case Op::end: return out_.end(id);
      default: return operation(id);
    }
  }

  void table(Id id) {
    const Node& node = code_[id];
    const auto entry = [&](const std::string& position) {
      return symbols_.table_entry(code_.tables[node.imm], position);
    };
    if (!varying(id))
      return define(id, from_memory(entry(texts_[node.in[0]].at(Text::product)), node.kind, 1));
    const Text positions = out_.named(texts_[node.in[0]]);
    std::string all;
    for (std::size_t k = 0; k < lanes(id); ++k)
      all += (k == 0 ? "" : ", ") + entry(lane_of(positions, k).source);
    const std::string type = memory_type(node.kind, lanes(id));
    texts_[id] = out_.named(from_memory(fmt::format("({})({})", type, all), node.kind, lanes(id)));
  }

  // A ramp is a long, whatever the kind of its lanes.
  void follow_ramp(Id id, std::span<Text> operands) {
    const Node& node = code_[id];
    if (node.op == Op::cast) {
      ramps_[id] = ramps_[node.in[0]];
      return;
    }
    std::array<Text, 2> firsts;
    std::array<Text, 2> steps;
    for (std::size_t k = 0; k < 2; ++k) {
      if (varying(node.in[k])) {
        firsts[k] = ramps_[node.in[k]].first;
        steps[k] = ramps_[node.in[k]].step;
      } else {
        // It is named, since this may be used after a variable in it changes.
        if (!is_leaf(code_[node.in[k]].op)) operands[k] = out_.named(operands[k]);
        firsts[k] = operands[k];
        if (firsts[k].kind != Kind::i64) {
          firsts[k] = operation_text({.op = Op::cast, .kind = Kind::i64}, {{operands[k]}});
        }
        steps[k] = node.op == Op::multiply ? firsts[k] : constant_text(Kind::i64, 0);
      }
    }
    const bool shifted = node.op != Op::multiply && !varying(node.in[1]);
    const bool shifts = node.op == Op::add && !varying(node.in[0]);
    ramps_[id].first = out_.named(operation_text(node, firsts));
    ramps_[id].step =
        shifted || shifts ? steps[shifts ? 1 : 0] : out_.named(operation_text(node, steps));
  }

  void operation(Id id) {
    const Node& node = code_[id];
    std::vector<Text> operands;
    for (const Id operand : node.in) {
      if (operand != 0) operands.push_back(texts_[operand]);
    }
    if (form_.widening && form_.widening->linear[id]) follow_ramp(id, operands);
    // The driver does better with a constant divisor.
    if (can_fault(node) && varying(id) && !varying(node.in[1]) &&
        code_[node.in[1]].op != Op::constant) {
      const Text dividend = repeatable(operands[0]);
      return define(id, shared_division_text(node, dividend, repeatable(operands[1])));
    }
    if (can_fault(node) && varying(id) && out_.mask() != nullptr &&
        !is_safe_divisor(code_[node.in[1]])) {
      operands[1] = select_text(*out_.mask(), operands[1], constant_text(node.kind, 1));
    }
    if (node.op == Op::builtin) operands[0] = widened(operands[0], lanes(id));
    if (symbols_.target.clang_extensions) {
      if (const auto rounded = clang_rounding_text(node, operands[0])) return define(id, *rounded);
    }
    if (lanes(id) > 1 && symbols_.target.repairs(node)) {
      return define(id, repaired_math_text(node, operands));
    }
    const bool own = symbols_.target.takes_own_math(node);
    define(id, own ? own_math_text(node, operands[0]) : operation_text(node, operands));
  }

  Elements elements(Id access) {
    const Node& node = code_[access];
    const std::size_t r = resource_of(node);
    const Leaf& leaf = recording_.resources[r].type->leaves[node.leaf];
    const Id index = node.in[0];
    if (form_.windows && form_.windows->places.contains(access)) {
      const auto [window, element] = form_.windows->places.at(access);
      return {window_name(*form_.windows, window, symbols_) + ".items",
              leaf.kind,
              leaf.path,
              {element == 0 ? "lane" : fmt::format("lane + {}", element)}};
    }
    if (!form_.widening) return {symbols_.resource(r), leaf.kind, leaf.path, texts_[index]};
    if (form_.widening->linear[index]) {
      return {symbols_.resource(r), leaf.kind, leaf.path, ramps_[index].first,
              ramps_[index].step.source};
    }
    return {.array = symbols_.resource(r),
            .kind = leaf.kind,
            .path = leaf.path,
            .index = repeatable(texts_[index]),
            .adjacent = varying(index) && form_.widening->adjacent[index]};
  }

  [[nodiscard]] bool in_vector_array(const Node& access) const {
    return form_.widening && is_private_access(access, recording_);
  }

  Text vector_array_element(const Node& access) {
    return {
        fmt::format("{}[{}]", symbols_.resource(resource_of(access)), texts_[access.in[0]].source),
        access.kind, form_.lanes};
  }

  void store_in_vector_array(const Node& node) {
    const Text element = vector_array_element(node);
    const Text value = widened(texts_[node.in[1]], form_.lanes);
    out_.line(fmt::format(
        "{} = {};", element.source,
        (out_.mask() != nullptr ? select_text(*out_.mask(), value, element) : value).source));
  }

  void load_from_word(Id id, WordLoad word) {
    const Node& node = code_[id];
    const Type& type = *recording_.resources[resource_of(node)].type;
    const std::size_t offset = type.leaves[node.leaf].offset;
    if (word.first == id) {
      const Text words = {fmt::format("((global const uint{}*)({} + {}))[{}]", word.bytes / 4,
                                      symbols_.resource(resource_of(node)),
                                      texts_[node.in[0]].at(Text::product), offset / word.bytes),
                          Kind::u32, word.bytes / 4};
      words_[id] = out_.named(words, 'w').source;
    }
    const std::size_t lane = offset % word.bytes / 4;
    const std::string lanes =
        size_of(node.kind) == 4 ? fmt::format("{}", lane) : fmt::format("{}{}", lane, lane + 1);
    texts_[id] = {fmt::format("as_{}({}.s{})", name_of(node.kind), words_.at(word.first), lanes),
                  node.kind};
  }

  void load(Id id) {
    if (const auto word = word_loads_.find(id); word != word_loads_.end())
      return load_from_word(id, word->second);
    if (in_vector_array(code_[id])) return define(id, vector_array_element(code_[id]));
    Elements from = elements(id);
    const Resource& resource = recording_.resources[resource_of(code_[id])];
    if (form_.single_loads && resource.space == Resource::Space::global && !from.path.empty()) {
      from.array = fmt::format("((volatile global const {}*){})",
                               symbols_.types.name(*resource.type), from.array);
    }
    if (!varying(id) || (out_.mask() == nullptr && !from.may_be_vector()))
      return define(id, load_text(from, lanes(id)));
    const Text into = {out_.fresh('t'), from.kind == Kind::boolean ? Kind::u8 : from.kind,
                       form_.lanes};
    out_.line(fmt::format("{} {} = 0;", value_type(into.kind, into.lanes), into.source));
    for (const auto& text : load_lines(from, into, out_.mask())) out_.line(text);
    texts_[id] = from_memory(into.source, from.kind, into.lanes);
  }

  void store(const Elements& to, const Text& value) {
    const bool once = !form_.widening || (to.is_vector() && out_.mask() == nullptr);
    for (const auto& text :
         store_lines(to, once ? value : repeatable(value), form_.lanes, out_.mask()))
      out_.line(text);
  }

  void output(const Node& node) {
    const Leaf& leaf = hook_.result->leaves[node.leaf];
    const Text& value = texts_[node.in[0]];
    if (form_.widening) return store(in_pack("result", *hook_.result, leaf), value);
    const bool returns = leaf.path.empty() && !form_.windows;
    out_.line(
        fmt::format("{} {};", returns ? "return" : "result" + leaf.path + " =", value.source));
  }

  void declare(Id id) {
    const Node& node = code_[id];
    texts_[id] = {out_.fresh('v'), node.kind, lanes(id)};
    // A masked assignment reads the old value, so a vector always starts with one.
    const std::string first = node.in[0] != 0
                                  ? " = " + widened(texts_[node.in[0]], lanes(id)).source
                              : varying(id) ? " = 0"
                                            : "";
    out_.line(fmt::format("{} {}{};", value_type(node.kind, lanes(id)), texts_[id].source, first));
  }

  void assign(const Node& node) {
    const Text& variable = texts_[node.in[0]];
    Text value = widened(texts_[node.in[1]], variable.lanes);
    if (out_.diverges_from(depths_[node.in[0]])) value = select_text(*out_.mask(), value, variable);
    out_.line(fmt::format("{} = {};", variable.source, value.source));
  }

  void atomic(Id id) {
    const Node& node = code_[id];
    if (symbols_.tallied.contains(resource_of(node))) {
      return out_.line(tally_update(node, texts_[node.in[0]], texts_[node.in[1]], symbols_));
    }
    const Resource& resource = recording_.resources[resource_of(node)];
    const auto* space = resource.space == Resource::Space::local ? "local" : "global";
    const Elements target = elements(id);
    std::string address = fmt::format("&{}[{}]", target.array, target.index.source);
    // A lane of a vector has no address of its own, so members are reached by their offsets.
    if (!target.path.empty()) {
      address = fmt::format("({} {}*){} + {}", space, name_of(node.kind), address,
                            resource.type->leaves[node.leaf].offset / size_of(node.kind));
    }
    const Text call = {atomic_text(node, space, address, texts_[node.in[1]], texts_[node.in[2]]),
                       node.kind};
    if (inlinable_[id]) return out_.line(call.source + ";");
    texts_[id] = out_.named(call);
  }

  void call(Id id) {
    const ExternalCall& use = recording_.calls[code_[id].imm];
    const External& function = *use.function;
    std::string arguments = function.leading;
    const auto add = [&](const std::string& text) {
      arguments += (arguments.empty() ? "" : ", ") + text;
    };
    for (const std::uint32_t handle : use.handles) add(symbols_.resource(handle));
    Id list = code_[id].in[0];
    const auto next = [&]() -> const Text& {
      return texts_[code_[std::exchange(list, code_[list].in[1])].in[0]];
    };
    for (const Type* type : function.parameters) {
      if (type->shape == Type::Shape::scalar) {
        add(next().source);
        continue;
      }
      const std::string name = out_.fresh('t');
      out_.line(fmt::format("{} {};", symbols_.types.name(*type), name));
      for (const Leaf& leaf : type->leaves) {
        out_.line(fmt::format("{}{} = {};", name, leaf.path, next().source));
      }
      add(name);
    }
    if (function.result == nullptr)
      return out_.line(fmt::format("{}({});", function.name, arguments));
    texts_[id] = {out_.fresh('t')};
    out_.line(fmt::format("const {} {} = {}({});", symbols_.types.name(*function.result),
                          texts_[id].source, function.name, arguments));
  }

  void member(Id id) {
    const Id call = code_[id].in[0];
    const Leaf& leaf = recording_.calls[code_[call].imm].function->result->leaves[code_[id].leaf];
    texts_[id] = from_memory(texts_[call].source + leaf.path, leaf.kind, 1);
  }

  const Code& code_;
  const Hook& hook_;
  Symbols& symbols_;
  const Recording& recording_;
  const BodyForm& form_;
  Writer out_;
  std::vector<bool> inlinable_;
  std::vector<Text> texts_;
  std::vector<Ramp> ramps_;
  std::vector<std::size_t> depths_;
  std::map<Id, WordLoad> word_loads_;
  std::map<Id, std::string> words_;  // By the load that fetched each.
};

}  // namespace

std::string parameter_name(const Recording& recording, const Hook& hook, std::size_t position) {
  const auto parameters = recording.parameters_of(hook);
  if (parameters[position] == nullptr) return position == 0 ? "i" : fmt::format("i{}", position);
  const auto rank = position - std::ranges::count(parameters.first(position), nullptr);
  return rank < 8 ? std::string(1, "abcdefgh"[rank]) : fmt::format("p{}", rank);
}

std::string window_name(const Windows& windows, std::size_t number, Symbols& symbols) {
  const std::size_t resource = windows.list[number].resource;
  const std::size_t rank = number - (std::ranges::find(windows.list, resource, &Window::resource) -
                                     windows.list.begin());
  return symbols.resource(resource) + "_pack" + (rank == 0 ? "" : std::to_string(rank));
}

std::string item_call(const Node& item) {
  return fmt::format("get_{}({})", item_queries[item.imm], item.leaf);
}

std::string print_body(const Code& code, const Hook& hook, Symbols& symbols, const BodyForm& form) {
  if (symbols.target.widen) return Printer(code, hook, symbols, form).print();
  return Printer(with_early_conditions(code, symbols.recording), hook, symbols, form).print();
}

}  // namespace kiln::detail
