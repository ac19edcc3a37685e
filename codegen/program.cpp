// Assembles programs.
#include "codegen/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <embedded/codegen/float_atomics.hpp>
#include <embedded/codegen/half.hpp>
#include <embedded/codegen/half_of_double.hpp>
#include <embedded/codegen/lanes.hpp>
#include <embedded/codegen/masks.hpp>
#include <embedded/codegen/report.hpp>
#include <embedded/codegen/tally.hpp>
#include <embedded/codegen/vector_division.hpp>
#include <embedded/codegen/vector_math.hpp>
#include <embedded/codegen/vector_repairs.hpp>
#include <set>

#include <kiln/core/error.hpp>

#include "codegen/access.hpp"
#include "codegen/function.hpp"
#include "codegen/literal.hpp"
#include "codegen/parameters.hpp"
#include "codegen/tally.hpp"
#include "dsl/passes.hpp"

namespace kiln::detail {
namespace {

// Each copy of a widened division by a variable takes a CPU's driver some 50 ms.
constexpr std::size_t most_inlined_divisions = 3;
// In units of `Cost::size`. A general program only has to last until its kernel is hot.
constexpr std::size_t most_inlined_general = 120;
constexpr std::size_t most_inlined_specialised = 300;

constexpr std::string_view enable_fp64 = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

constexpr std::string_view volatile_aggregates =
    "#define struct volatile struct\n#define union volatile union\n";
// A user's own source keeps its meaning.
constexpr std::string_view plain_aggregates = "#undef struct\n#undef union\n";

// What the hooks need in front of them, each piece once.
class Needs {
 public:
  void add(const HookCode& hook, const Recording& recording) {
    for (const Node& node : hook.code.nodes) {
      if (node.kind == Kind::f64) note_double(node, recording);
      if (node.op == Op::cast &&
          (node.kind == Kind::f16 || hook.code[node.in[0]].kind == Kind::f16)) {
        add(embedded::half);
        if (hook.code[node.in[0]].kind == Kind::f64) add(embedded::half_of_double);
      }
      if (node.op == Op::report) add(embedded::report);
      if (node.op == Op::call) add(recording.calls[node.imm].function->source);
      if (node.op == Op::atomic) add_atomic(node, recording);
    }
  }

  // The tail of a range takes the same functions as its packs, so that equal inputs stay equal.
  void add_own_math(const HookCode& hook, const Target& target, std::size_t lanes) {
    const auto repaired = [&](const Node& node) { return target.repairs(node); };
    if (lanes > 1 && std::ranges::any_of(hook.code.nodes, repaired)) {
      add_widened(embedded::vector_repairs, lanes);
    }
    const auto own = [&](const Node& node) { return target.takes_own_math(node); };
    if (std::ranges::none_of(hook.code.nodes, own)) return;
    add_widened(embedded::vector_math, 1);
    add_widened(embedded::vector_math, lanes);
  }

  void add_widened(std::string_view functions, std::size_t lanes) {
    add(fmt::format("#define WIDE(name) name{}\n{}#undef WIDE\n",
                    lanes > 1 ? fmt::format("##{}", lanes) : "", functions));
  }

  void add(std::string_view piece) {
    if (!piece.empty() && seen_.emplace(piece).second) text += fmt::format("{}\n", piece);
  }

  std::string text;
  std::string a_double;  // Where the user's code has one, as well as can be said.
  bool wide_atomics = false;

 private:
  void add_atomic(const Node& node, const Recording& recording) {
    if (size_of(node.kind) == 8) {
      wide_atomics = true;
      add("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
          "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
    }
    if (is_float(node.kind)) add(embedded::float_atomics);
    const bool local = recording.resources[resource_of(node)].space == Resource::Space::local;
    add(atomic_definition(node, local ? "local" : "global"));
  }

  // A value that the user wrote says more than the conversions which it caused.
  void note_double(const Node& node, const Recording& recording) {
    if (node.op == Op::slot || node.op == Op::constant) {
      if (names_value_) return;
      names_value_ = true;
      const auto value =
          literal(Kind::f64, node.op == Op::slot ? recording.slots[node.imm].bits : node.imm);
      a_double = fmt::format("the double {0} (as a float, write {0}f)", value);
    } else if (touches_memory(node.op) && !names_value_) {
      names_value_ = true;
      const Type& type = *recording.resources[resource_of(node)].type;
      a_double = fmt::format(
          "a buffer of {}{}", type.name,
          type.fields.empty() ? "" : ", whose " + type.leaves[node.leaf].path + " is a double");
    } else if (a_double.empty() || (node.op == Op::builtin && !names_value_)) {
      a_double =
          node.op == Op::builtin
              ? fmt::format("{} of a double (integers become doubles: use kiln::cast<float>)",
                            name_of(builtin_of(node)))
              : "a value converted to double";
    }
  }

  std::set<std::string, std::less<>> seen_;
  bool names_value_ = false;
};

void check_support(const Needs& needs, const TypeTable& types, const Target& target) {
  if (!target.fp64 && (!needs.a_double.empty() || types.has_double())) {
    throw UnsupportedError(
        fmt::format("This kernel uses {}. That needs cl_khr_fp64, and {} has only float.",
                    needs.a_double.empty() ? "an element type with a double in it" : needs.a_double,
                    target.device_name));
  }
  if (!target.int64_atomics && needs.wide_atomics) {
    throw UnsupportedError(
        fmt::format("Atomic operations on 8-byte types need cl_khr_int64_base_atomics and "
                    "cl_khr_int64_extended_atomics, and {} has only 4-byte atomics.",
                    target.device_name));
  }
}

const DeclaredHook& declaration_of(const Hook& hook, const SkeletonText& skeleton) {
  const auto found = std::ranges::find(skeleton.hooks, hook.name, &DeclaredHook::name);
  if (found == skeleton.hooks.end()) {
    throw Error(fmt::format("Kiln's fault: no skeleton declares the hook {}.", hook.name));
  }
  return *found;
}

std::size_t count_divisions(const std::vector<HookCode>& hooks) {
  std::size_t count = 0;
  for (const HookCode& hook : hooks) {
    count += std::ranges::count_if(hook.code.nodes, [&](const Node& node) {
      return can_fault(node) && node.op != Op::load && hook.code[node.in[1]].op != Op::constant;
    });
  }
  return count;
}

}  // namespace

// PoCL takes three times as long over a large function that is inlined into a loop. Only inlined
// ones may ask for their item.
bool is_inlined(const LoweredProgram& program, std::size_t k, const Target& target) {
  if (program.keeps_form()) return is_inlined(*program.general, k, target);
  const LoweredHook& hook = program.hooks[k];
  const std::size_t most = program.specialised() ? most_inlined_specialised : most_inlined_general;
  return !target.clang_extensions || (!hook.own_frame && cost_of(hook.code, {}).size <= most) ||
         std::ranges::any_of(hook.code.nodes, [](const Node& node) {
           return node.op == Op::item || node.op == Op::barrier || node.op == Op::call;
         });
}

PrintedProgram print_program(const LoweredProgram& lowered, const SkeletonText& skeleton,
                             const Target& target) {
  const Recording& recording = *lowered.recording;
  Symbols symbols(recording, target, skeleton.reserved_names ? "kiln_" : "");
  symbols.alignments = lowered.facts.alignments;
  if (recording.calls.empty() && !skeleton.reserved_names) symbols.types.keep_private();
  Needs needs;
  std::vector<HookCode> hooks;
  const std::vector<Node> tallies =
      skeleton.tally_bytes != 0 ? find_tallies(lowered) : std::vector<Node>{};
  for (const Node& tally : tallies) symbols.tallied.insert(resource_of(tally));
  for (const LoweredHook& hook : lowered.hooks) {
    needs.add(hooks.emplace_back(bind_hook(hook, symbols)), recording);
    hooks.back().inlined = is_inlined(lowered, hooks.size() - 1, target);
    needs.add_own_math(hooks.back(), target, target.widen ? skeleton.pack : 1);
  }
  PrintedProgram program;
  choose_parameters(hooks, recording, target, program);
  program.tabled = symbols.tabled;

  std::string functions;
  for (const Binding binding : program.parameters) symbols.name(binding);  // Numbers them in order.
  const std::string inputs = inputs_macro(program, symbols);
  std::string macros = merge_aliases(program.parameters, symbols);
  macros += parameter_macros(program.parameters, skeleton, symbols);
  if (recording.unpacks) macros += unpack_macro(std::exchange(program.parameters, {}), symbols);
  if (const std::string locals = local_arrays(hooks, symbols); skeleton.macros.locals) {
    macros += fmt::format("#define KILN_LOCALS{}\n", locals);
  } else if (!locals.empty()) {
    throw UsageError(
        "A kiln::LocalArray belongs to a work-group, and only kiln::launch has those. Use a "
        "kiln::PrivateArray for memory of one element's own.");
  }
  if (skeleton.macros.inputs) macros += inputs;
  if (skeleton.macros.tallies) {
    const PrintedTallies printed = print_tallies(tallies, skeleton.tally_bytes, symbols);
    for (const Node& tally : tallies) {
      if (!target.widen) needs.add(atomic_definition(tally, "local"));
      needs.add(fmt::format("#define KILN_ALONE {:d}\n{}", target.widen, embedded::tally));
    }
    needs.add(printed.definitions);
    macros += printed.macros;
  }
  const auto add = [&](const PrintedFunction& function) {
    functions += function.definition;
    macros += function.macro;
  };
  const auto has_pack = [&](const HookCode& hook) {
    return declaration_of(hook.hook, skeleton).forms == DeclaredHook::packed;
  };
  const bool all_widened = std::ranges::all_of(
      hooks, [&](const HookCode& hook) { return !has_pack(hook) || hook.obstacle.empty(); });
  std::vector<const Type*> planar;
  for (const auto& [macro, type] : skeleton.planar) {
    if (type->leaves.size() == 1 || !target.widen || skeleton.pack == 1 || !all_widened) continue;
    add(print_from_planes(macro, *type, skeleton.pack, symbols));
    planar.push_back(type);
  }
  for (const HookCode& hook : hooks) {
    const std::string name = fmt::format("kiln_{}", hook.hook.name);
    add(print_scalar(hook, name, symbols, {program.spilled}));
    if (has_pack(hook)) {
      add(print_pack(hook, name, symbols, {program.spilled},
                     {skeleton.pack, target.widen, lowered.facts.alignments, planar}));
    }
  }
  const auto used = [&](std::string_view word) {
    return functions.find(word) != std::string::npos;
  };
  if (used("KILN_LANE") || used("KILN_MASKED") || used("kiln_divide_")) needs.add(embedded::lanes);
  // Every mask is first tested for holding a lane.
  if (used("kiln_any") || used("kiln_divide_")) needs.add(embedded::masks);
  if (used("kiln_divide_")) {
    needs.add(fmt::format(
        "#define KILN_DIVIDER {}\n",
        count_divisions(hooks) > most_inlined_divisions ? "KILN_CALLED" : "KILN_INLINE"));
    needs.add_widened(embedded::vector_division, skeleton.pack);
  }
  for (const auto& [name, type] : skeleton.types) {
    macros += fmt::format("typedef {} {};\n", symbols.types.name(*type), name);
  }
  macros += fmt::format("#define KILN_PACK {}\n", skeleton.pack);
  for (const auto& [name, value] : skeleton.constants) {
    macros += fmt::format("#define {} {}\n", name, value);
  }
  check_support(needs, symbols.types, target);

  program.text = fmt::format(
      "#pragma OPENCL FP_CONTRACT {}\n{}{}{}"
      "#define KILN_INLINE static{}\n"
      "#define KILN_CALLED static __attribute__((noinline))\n"
      "#define KILN_GROUP(items){}\n"
      "#define KILN_ZERO(T) ((struct {{ char first; T value; }}){{0}}).value\n"
      "#define KILN_SELDOM _Pragma(\"{}\")\n"
      "#define KILN_PTX {:d}\n\n"
      "{}{}{}{}\n{}{}",
      target.contract ? "ON" : "OFF",
      symbols.types.has_double() || !needs.a_double.empty() ? enable_fp64 : "",
      target.shuffle_preamble, target.drops_member_stores ? volatile_aggregates : "",
      target.inlines ? " inline __attribute__((always_inline))" : "",
      target.states_group_size ? " __attribute__((reqd_work_group_size(items, 1, 1)))" : "",
      target.clang_extensions ? "clang loop vectorize(disable) unroll(disable)" : "unroll 1",
      target.ptx, symbols.types.definitions(), needs.text + symbols.constant_tables, functions,
      macros, target.drops_member_stores && skeleton.reserved_names ? plain_aggregates : "",
      fmt::join(skeleton.sources, "\n"));
  return program;
}

std::string print_function(const Recording& recording, const std::string& name) {
  const Target any_device;
  Symbols symbols(recording, any_device);
  const Hook& traced = recording.hooks.front();
  const LoweredHook lowered = {traced, lower(recording, traced, {}), {}};
  const HookCode hook = bind_hook(lowered, symbols);
  if (std::ranges::any_of(hook.bindings, [](Binding b) { return b.what != Binding::What::slot; })) {
    throw UsageError(fmt::format(
        "The function exported as {} captures a buffer, which OpenCL C has no way to pass to it. "
        "Load the element in the .cl file and pass it as an argument.",
        name));
  }
  Needs needs;
  needs.add(hook, recording);
  std::string definition = print_scalar(hook, name, symbols, {{}, true}).definition;
  definition.insert(definition.find("{\n") + 2, "#pragma OPENCL FP_CONTRACT OFF\n");
  return fmt::format("{}{}{}{}",
                     symbols.types.has_double() || !needs.a_double.empty() ? enable_fp64 : "",
                     symbols.types.definitions(), needs.text, definition);
}

std::string print_types(std::span<const Type* const> types) {
  TypeTable table;
  for (const Type* type : types) table.name(*type);
  return fmt::format("{}{}{}", table.has_double() ? enable_fp64 : "", table.definitions(),
                     table.typedefs());
}

}  // namespace kiln::detail
