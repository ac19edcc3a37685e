// Prints the signature and the frame of each form of a hook.
#include "codegen/function.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <range/v3/view/enumerate.hpp>

#include <algorithm>
#include <set>

#include "codegen/access.hpp"
#include "codegen/body.hpp"
#include "codegen/literal.hpp"

namespace kiln::detail {
namespace {

using What = Binding::What;
using Names = std::vector<std::string>;

std::string listed(const Names& items) {
  const std::string flat = fmt::format("{}", fmt::join(items, ", "));
  return flat.size() <= 72 ? flat : fmt::format("\n    {}", fmt::join(items, ",\n    "));
}

// An index after a hook's first, which all lanes share.
bool is_uniform(const std::string& parameter, const Type* type) {
  return type == nullptr && parameter != "i";
}

// What both forms of a hook share: their leading parameters, and the lines that open them.
class Frame {
 public:
  // Private arrays are of vectors with `lanes`.
  Frame(const HookCode& hook, Symbols& symbols, const Passing& passing, std::size_t lanes = 1)
      : hook_(hook.hook), symbols_(symbols), passing_(passing), inlined_(hook.inlined) {
    const bool spills = !passing.spilled.empty();
    if (spills) pass({What::spill}, "kiln_spill");
    for (const Binding binding : hook.bindings) {
      if (binding.what == What::offset || (spills && binding.what == What::spill)) continue;
      if (binding.is_scalar() && (spills || passing.baked)) {
        prologue +=
            fmt::format("  const {} = {};\n", symbols.declaration(binding), scalar(binding));
      } else if (binding.what == What::resource &&
                 symbols.recording.resources[binding.number].space == Resource::Space::global) {
        pass(binding, symbols.name(binding) + " + " + scalar({What::offset, binding.number}));
      } else {
        pass(binding, symbols.name(binding));
      }
    }
    for (const std::size_t r : hook.private_arrays) {
      const Resource& array = symbols.recording.resources[r];
      prologue += fmt::format("  {} {}[{}];\n",
                              lanes > 1 ? memory_type(array.type->leaves[0].kind, lanes)
                                        : symbols.types.name(*array.type),
                              symbols.resource(r), array.count);
    }
  }

  // Calls `visit` with the name and type of each of the hook's own parameters.
  template <class F>
  void for_each_parameter(const F& visit) const {
    const auto types = symbols_.recording.parameters_of(hook_);
    for (std::size_t k = 0; k < types.size(); ++k) {
      visit(parameter_name(symbols_.recording, hook_, k), types[k]);
    }
  }

  void add_parameter(const std::string& declaration, const std::string& name) {
    declarations_.push_back(declaration);
    macro_parameters_.push_back(name);
    arguments_.push_back(name);
  }

  [[nodiscard]] PrintedFunction finish(const std::string& result, const std::string& name,
                                       std::string_view macro, const std::string& body) const {
    return {fmt::format("{}{} {}({}) {{\n{}}}\n\n",
                        passing_.baked ? "static "
                        : inlined_     ? "KILN_INLINE "
                                       : "KILN_CALLED ",
                        result, name, declarations_.empty() ? "void" : listed(declarations_), body),
            fmt::format("#define {}({}) {}({})\n", macro, fmt::join(macro_parameters_, ", "), name,
                        fmt::join(arguments_, ", "))};
  }

  std::string prologue;
  Names passed;  // The leading parameters, by name.

 private:
  void pass(Binding binding, const std::string& argument) {
    declarations_.push_back(symbols_.declaration(binding));
    passed.push_back(symbols_.name(binding));
    arguments_.push_back(argument);
  }

  std::string scalar(Binding binding) {
    const Kind kind = kind_of_scalar(binding, symbols_.recording);
    if (passing_.baked) return literal(kind, symbols_.recording.slots[binding.number].bits);
    if (passing_.spilled.empty()) return symbols_.name(binding);
    // Bindings are sorted, so this takes no time that grows with their number.
    const auto position = std::ranges::lower_bound(passing_.spilled, binding);
    return fmt::format("*(global const {}*)(kiln_spill + {})", memory_type(kind),
                       symbols_.tabled.size() + (position - passing_.spilled.begin()));
  }

  const Hook& hook_;
  Symbols& symbols_;
  const Passing& passing_;
  bool inlined_;
  Names declarations_;
  Names macro_parameters_;
  Names arguments_;
};

std::string over_lanes(std::size_t lanes, bool unroll, const std::string& body) {
  return fmt::format("{}  for (int lane = 0; lane < {}; ++lane) {{\n{}  }}\n",
                     unroll ? "#pragma unroll\n" : "", lanes, body);
}

// Where a window starts, in a function whose pack starts at `first`.
std::string start_of(const Window& window, const HookCode& hook, Symbols& symbols) {
  std::string text = symbols.resource(window.resource) + " + first";
  for (const auto [id, factor] : window.offset.multiples) {
    const Node& leaf = hook.code[id];
    text +=
        fmt::format(" + {} * {}",
                    leaf.op == Op::item ? "(long)" + item_call(leaf)
                                        : parameter_name(symbols.recording, hook.hook, leaf.imm),
                    literal(Kind::i64, factor));
  }
  return window.offset.constant == 0 ? text
                                     : text + " + " + literal(Kind::i64, window.offset.constant);
}

// Loads the windows, runs the scalar code on each lane, and stores the windows that changed.
std::string windowed_body(const HookCode& hook, const Frame& frame, Symbols& symbols,
                          const Windows& windows, std::size_t lanes) {
  std::string before = frame.prologue;
  std::string after, last;
  for (const auto& [k, window] : ranges::views::enumerate(windows.list)) {
    const Type& type = *symbols.recording.resources[window.resource].type;
    const std::string name = window_name(windows, k, symbols);
    const std::string start = start_of(window, hook, symbols);
    const std::size_t unit = word_bytes(type, lanes);
    const std::string word = unit == 1   ? "uchar"
                             : unit == 2 ? "ushort"
                                         : memory_type(Kind::u32, unit / 4);
    const std::size_t words = window.elements * type.size / unit;
    before += fmt::format("  union {{ {} words[{}]; {} items[{}]; }} {};\n", word, words,
                          symbols.types.name(type), window.elements, name);
    for (const std::size_t w : window.loaded) {
      before += fmt::format("  {0}.words[{1}] = ((global const {2}*)({3}))[{1}];\n", name, w, word,
                            start);
    }
    for (std::size_t w = 0; window.stored && w < words; ++w) {
      (window.stored_last ? last : after) +=
          fmt::format("  ((global {2}*)({3}))[{1}] = {0}.words[{1}];\n", name, w, word, start);
    }
  }
  after += last;
  std::string body;
  frame.for_each_parameter([&](const std::string& name, const Type* type) {
    if (is_uniform(name, type)) return;
    body += type == nullptr
                ? "    const long i = first + lane;\n"
                : fmt::format("    const {0} {1} = {1}s[lane];\n", symbols.types.name(*type), name);
  });
  const Type* result = hook.hook.result;
  if (result != nullptr) body += fmt::format("    {} result;\n", symbols.types.name(*result));
  body += print_body(hook.code, hook.hook, symbols, {.windows = &windows, .indent = 2});
  if (result != nullptr) body += "    results[lane] = result;\n";
  return before + over_lanes(lanes, true, body) + after;
}

}  // namespace

HookCode bind_hook(const LoweredHook& hook, Symbols& symbols) {
  const Recording& recording = symbols.recording;
  HookCode lowered = {hook.hook, hook.code, hook.obstacle, {}, {}};
  std::set<Binding> seen;
  const auto need = [&](What what, std::size_t number) {
    const Binding binding = {what, static_cast<std::uint32_t>(number)};
    if (!seen.insert(binding).second) return;
    symbols.name(binding);
    if (what == What::resource &&
        recording.resources[number].space == Resource::Space::private_array) {
      lowered.private_arrays.push_back(number);
    } else {
      lowered.bindings.push_back(binding);
    }
  };
  for (const Node& node : lowered.code.nodes) {
    if (node.op == Op::slot) need(What::slot, node.imm);
    if (node.op == Op::count) need(What::count, node.imm);
    if (node.op == Op::opaque) need(What::zero, 0);
    if (node.op == Op::table) {
      symbols.add_table(hook.code.tables[node.imm]);
      if (has_slots(hook.code.tables[node.imm])) need(What::spill, 0);
    }
    if (node.op == Op::report) need(What::fault, 0);
    if (node.op == Op::call) {
      for (const std::uint32_t r : recording.calls[node.imm].handles) need(What::resource, r);
    }
    if (touches_memory(node.op)) {
      const std::size_t r = resource_of(node);
      need(What::resource, r);
      if (recording.resources[r].space == Resource::Space::global) need(What::offset, r);
      if (symbols.tallied.contains(r)) {
        need(What::tally, r);
        need(What::count, r);
      }
    }
  }
  return lowered;
}

PrintedFunction print_scalar(const HookCode& hook, const std::string& name, Symbols& symbols,
                             const Passing& passing) {
  Frame frame(hook, symbols, passing);
  frame.for_each_parameter([&](const std::string& parameter, const Type* type) {
    frame.add_parameter((type != nullptr ? symbols.types.name(*type) : "long") + " " + parameter,
                        parameter);
  });
  const Type* type = hook.hook.result;
  const std::string result = type != nullptr ? symbols.types.name(*type) : "void";
  std::string body =
      print_body(hook.code, hook.hook, symbols, {.single_loads = hook.obstacle.follows_links});
  if (type != nullptr && type->shape != Type::Shape::scalar) {
    body = fmt::format("  {} result;\n{}  return result;\n", result, body);
  }
  return frame.finish(result, name, hook.hook.name, frame.prologue + body);
}

PrintedFunction print_pack(const HookCode& hook, const std::string& scalar_name, Symbols& symbols,
                           const Passing& passing, const PackForm& form) {
  const bool several = form.lanes > 1;
  const bool wide = form.widen && several && hook.obstacle.empty();

  Frame frame(hook, symbols, passing, wide ? form.lanes : 1);
  Names lane_arguments = frame.passed;
  frame.for_each_parameter([&](const std::string& parameter, const Type* type) {
    const bool uniform = is_uniform(parameter, type);
    const std::string name = wide || uniform   ? parameter
                             : type == nullptr ? "first"
                                               : parameter + "s";
    frame.add_parameter(type == nullptr
                            ? "long " + name
                            : fmt::format("const {}* {}", symbols.types.name(*type), name),
                        name);
    lane_arguments.push_back(name + (uniform ? "" : type == nullptr ? " + lane" : "[lane]"));
  });
  const Type* result = hook.hook.result;
  if (result != nullptr) {
    const std::string name = wide ? "result" : "results";
    frame.add_parameter(fmt::format("{}* {}", symbols.types.name(*result), name), name);
  }

  const Windows windows = form.widen || !several ? Windows{}
                                                 : find_windows(hook.code, symbols.recording,
                                                                form.alignments, form.lanes);
  std::string body;
  if (wide) {
    const Widening widening = plan_widening(hook.code, symbols.recording);
    body = frame.prologue +
           print_body(hook.code, hook.hook, symbols,
                      {.widening = &widening, .lanes = form.lanes, .planar = form.planar});
  } else if (!windows.list.empty()) {
    body = windowed_body(hook, frame, symbols, windows, form.lanes);
  } else {
    if (!hook.obstacle.empty()) body = "  // Not widened: " + hook.obstacle.reason + ".\n";
    body += over_lanes(form.lanes, !form.widen,
                       fmt::format("    {}{}({});\n", result != nullptr ? "results[lane] = " : "",
                                   scalar_name, fmt::join(lane_arguments, ", ")));
  }
  return frame.finish("void", scalar_name + "_pack", fmt::format("{}_pack", hook.hook.name), body);
}

PrintedFunction print_from_planes(std::string_view macro, const Type& type, std::size_t lanes,
                                  Symbols& symbols) {
  std::string loads;
  std::string stores;
  for (const auto& [k, leaf] : ranges::views::enumerate(type.leaves)) {
    const Text plane = {fmt::format("t{}", k), leaf.kind, lanes};
    loads += fmt::format("  const {} {} = {};\n", value_type(leaf.kind, lanes), plane.source,
                         load_text(plane_of("pack", leaf, lanes), lanes).source);
    for (const auto& line :
         store_lines({"pack", leaf.kind, leaf.path, {"0"}, "1"}, plane, lanes, nullptr)) {
      stores += "  " + line + "\n";
    }
  }
  return {fmt::format("KILN_INLINE void kiln_{}({}* pack) {{\n{}{}}}\n\n", macro,
                      symbols.types.name(type), loads, stores),
          fmt::format("#define {0} kiln_{0}\n#define KILN_HAS_{0} 1\n", macro)};
}

}  // namespace kiln::detail
