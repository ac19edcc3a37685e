// Prints the OpenCL C that joins a module's functions to traced code.
//
// The driver's compiler checks signatures and clashes, since only it can read the module.
// Each piece that it may object to is given a "file name" that explains the objection.
#include "kernels/module/mixing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include <kiln/core/error.hpp>

#include "codegen/program.hpp"
#include "codegen/types.hpp"
#include "kernels/module/lines.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail {
namespace {

// Traced code keeps a bool as a uchar and a Vec of three lanes as a packed struct, where
// hand-written code has bool and float3. So with a complex number and float2. A bridge is a
// function that converts between the two.
class Bridge {
 public:
  enum class Side { traced, written };

  // A complex number is a vector only to a module's `text` that does not name its struct.
  explicit Bridge(const SignatureTypes& types, const std::string* text = nullptr)
      : types_(types), text_(text) {}

  std::string prototype(std::string_view name, Side side) {
    std::vector<std::string> parameters;
    for (std::size_t i = 1; i < types_.size(); ++i) {
      parameters.push_back(fmt::format("{} kiln_{}", type_name(*types_[i], side), i));
    }
    if (parameters.empty()) parameters.emplace_back("void");
    return fmt::format("{} {}({})", type_name(*types_[0], side), name, fmt::join(parameters, ", "));
  }

  // Defines `name` for callers on one side, as a call of `target` on the other.
  std::string definition(std::string_view name, Side side, std::string_view target) {
    const Side other = side == Side::traced ? Side::written : Side::traced;
    std::vector<std::string> arguments;
    for (std::size_t i = 1; i < types_.size(); ++i) {
      arguments.push_back(converted(*types_[i], fmt::format("kiln_{}", i), other));
    }
    return fmt::format("static {} {{\n  const {} kiln_0 = {}({});\n  return {};\n}}\n",
                       prototype(name, side), type_name(*types_[0], other), target,
                       fmt::join(arguments, ", "), converted(*types_[0], "kiln_0", side));
  }

  // As "float(float, int)".
  std::string summary() {
    std::vector<std::string> names;
    for (const Type* type : types_) names.push_back(type_name(*type, Side::written));
    return fmt::format("{}({})", names[0], fmt::join(names.begin() + 1, names.end(), ", "));
  }

 private:
  // Whether it is a struct on the traced side, and a vector on the written one.
  [[nodiscard]] bool is_bridged(const Type& type) const {
    const std::string_view lane = name_of(type.leaves[0].kind);
    if (type.name == fmt::format("{}3_packed", lane)) return true;
    return type.name == fmt::format("complex_{}", lane) && text_ != nullptr &&
           text_->find(type.name) == std::string::npos;
  }

  std::string type_name(const Type& type, Side side) {
    const Kind kind = type.leaves[0].kind;
    if (side == Side::written && is_bridged(type))
      return fmt::format("{}{}", name_of(kind), type.leaves.size());
    if (side == Side::written && type.shape == Type::Shape::scalar) return type.name;
    return table_.name(type);
  }

  std::string converted(const Type& type, const std::string& value, Side to) {
    if (!is_bridged(type)) return value;
    std::string lanes;
    for (std::size_t k = 0; k < type.leaves.size(); ++k) {
      const std::string lane = to == Side::written ? type.leaves[k].path : fmt::format(".s{}", k);
      lanes += fmt::format("{}{}{}", k == 0 ? "" : ", ", value, lane);
    }
    return to == Side::written ? fmt::format("({})({})", type_name(type, to), lanes)
                               : fmt::format("({}){{{}}}", type_name(type, to), lanes);
  }

  const SignatureTypes& types_;
  const std::string* text_;
  TypeTable table_;
};

void check_function_name(const std::string& name) {
  if (is_identifier(name) && !name.starts_with("kiln_")) return;
  throw UsageError(
      fmt::format("{} cannot name a function: use an identifier that does not start with kiln_.",
                  string_literal(name)));
}

// The module's text for a generated program: once however many functions are called, and with its
// macros and pragmas kept to itself.
std::string enclosed_text(const ModuleState& module) {
  return fmt::format("#ifndef kiln_module_{0}\n#define kiln_module_{0}\n{1}{2}#endif\n",
                     module.digest, text_without_macros(module),
                     module.text.find("FP_CONTRACT") != std::string::npos
                         ? "#pragma OPENCL FP_CONTRACT OFF\n"
                         : "");
}

void collect_records(const Type& type, std::vector<const Type*>& records) {
  if (type.shape == Type::Shape::scalar || type.shape == Type::Shape::vector) return;
  if (std::ranges::find(records, &type) != records.end()) return;
  records.push_back(&type);
  for (const Field& field : type.fields) collect_records(*field.type, records);
}

}  // namespace

std::shared_ptr<const External> import_function(const ModuleState& module, const std::string& name,
                                                const SignatureTypes& types) {
  check_function_name(name);
  // Pasted tokens can make a name that the text does not hold.
  if (module.text.find(name) == std::string::npos && module.text.find("##") == std::string::npos) {
    throw UsageError(fmt::format("'{}' has no function named '{}'.", module.name, name));
  }
  if (std::ranges::binary_search(module.macros, name)) {
    throw UsageError(fmt::format("'{}' is a macro in '{}'. Wrap it in a function to call it.", name,
                                 module.name));
  }
  if (!module.options.empty()) {
    throw UsageError(fmt::format(
        "The function '{}' would be built as part of Kiln's kernels, without the build_options of "
        "'{}'. Take it from a module that has none, and pass macros as defines.",
        name, module.name));
  }

  Bridge bridge(types, &module.text);
  const std::string summary = bridge.summary();
  const std::string entry =
      fmt::format("kiln_{}_{:x}", name, digest_of({module.digest, summary}).high >> 32);
  const std::string source = fmt::format(
      "{}#ifndef {}_defined\n#define {}_defined\n{}{}{};\n#endif\n{}", enclosed_text(module), entry,
      entry,
      line_directive(
          1, fmt::format("<C++ expects {} to define {} as {}>", module.name, name, summary)),
      bridge.definition(entry, Bridge::Side::traced, name),
      // Declaring it again fails unless the types are the same. It comes after the call, which
      // would otherwise accept a function that is missing.
      bridge.prototype(name, Bridge::Side::written),
      line_directive(
          1, fmt::format("<Kiln's kernel; if a name clashes, change it in {}>", module.name)));
  return std::make_shared<External>(External{entry,
                                             source,
                                             "",
                                             {types.begin() + 1, types.end()},
                                             types.front(),
                                             module.digest + module.name});
}

std::string print_export(const Trace& trace, const std::string& name, const SignatureTypes& types) {
  check_function_name(name);
  const std::string traced = "kiln_exported_" + name;
  return print_function(trace.recording(), traced) +
         Bridge(types).definition(name, Bridge::Side::written, traced);
}

void add_exports(ModuleState& module, const ModuleOptions& options) {
  for (const ExportedType& type : options.types) collect_records(*type.detail_type, module.records);
  for (const ExportedFunction& function : options.functions) {
    for (const Type* type : function.detail_types) collect_records(*type, module.records);
  }

  std::map<std::string_view, std::string_view> owners;
  const auto claim = [&](std::string_view name, std::string_view owner) {
    const auto [earlier, added] = owners.emplace(name, owner);
    if (added) return;
    throw UsageError(fmt::format("In '{}', '{}' names both {} and {}. Rename one of them.",
                                 module.name, name, earlier->second, owner));
  };
  for (const std::string& macro : module.macros) claim(macro, "a macro");
  for (const Type* record : module.records) claim(record->name, "an exported type");

  std::string text;
  if (!module.records.empty()) {
    text = line_directive(1, "<types exported from C++>") + print_types(module.records);
  }
  for (const ExportedFunction& function : options.functions) {
    claim(function.name, "an exported function");
    text += line_directive(1, fmt::format("<{}, exported from C++>", function.name));
    text += function.source;
  }
  module.text.insert(0, text);
}

}  // namespace kiln::detail
