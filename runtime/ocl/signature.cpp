// Compares the C++ types of a typed kernel with the parameters that its source declares.
#include <fmt/core.h>

#include <algorithm>
#include <kiln/ocl/typed_kernel.hpp>

namespace kiln::ocl::detail {
namespace {

using Form = Declared::Form;
using Number = Declared::Number;

struct Scalar {
  std::string_view name;
  Number number;
  std::size_t size;
};

constexpr Scalar scalars[] = {{"char", Number::signed_integer, 1},
                              {"uchar", Number::unsigned_integer, 1},
                              {"short", Number::signed_integer, 2},
                              {"ushort", Number::unsigned_integer, 2},
                              {"int", Number::signed_integer, 4},
                              {"uint", Number::unsigned_integer, 4},
                              {"long", Number::signed_integer, 8},
                              {"ulong", Number::unsigned_integer, 8},
                              {"half", Number::real, 2},
                              {"float", Number::real, 4},
                              {"double", Number::real, 8}};

/// The suffix of a vector type and the lanes that it takes room for.
constexpr std::pair<std::string_view, std::size_t> widths[] = {{"", 1},  {"2", 2}, {"3", 4},
                                                               {"4", 4}, {"8", 8}, {"16", 16}};

bool elements_fit(const Declared& given, const Scalar& scalar, std::size_t lanes) {
  if (given.number == Number::other) return given.size == scalar.size * lanes;
  // The C API holds a half in an unsigned short.
  const bool same = given.number == scalar.number ||
                    (scalar.name == "half" && given.number == Number::unsigned_integer);
  // Memory of scalars may be read as vectors of them.
  return same && given.size == scalar.size && (lanes == 1 || given.form != Form::value);
}

/// A struct's or typedef's name says nothing of its layout, so it fits everything.
bool type_fits(const Declared& given, std::string type) {
  if (given.size == 0) return true;
  if (type.starts_with("unsigned ")) type.replace(0, 9, "u");
  type.erase(type.find_last_not_of("* ") + 1);
  for (const Scalar& scalar : scalars) {
    if (!type.starts_with(scalar.name)) continue;
    for (const auto& [suffix, lanes] : widths) {
      if (type.substr(scalar.name.size()) == suffix) return elements_fit(given, scalar, lanes);
    }
  }
  return true;
}

Form form_of(const Parameter& parameter) {
  if (has(parameter.qualifiers, TypeQualifiers::is_pipe)) return Form::pipe;
  if (parameter.type == "sampler_t") return Form::sampler;
  if (parameter.type == "queue_t") return Form::queue;
  const bool has_access = parameter.access != AccessQualifier::none;
  if (has_access && parameter.type.starts_with("image")) return Form::image;
  switch (parameter.space) {
    case AddressSpace::global: return has_access ? Form::image : Form::buffer;
    case AddressSpace::constant: return Form::constant;
    case AddressSpace::local: return Form::local;
    default: return Form::value;
  }
}

const char* spelling(Form form) {
  constexpr const char* names[] = {"a value",  "a Buffer",  "a Constant", "a Local",
                                   "an Image", "a Sampler", "a Pipe",     "a Queue"};
  return names[static_cast<std::size_t>(form)];
}

std::string spelling(const Declared& given) {
  for (const Scalar& scalar : scalars) {
    if (scalar.number == given.number && scalar.size == given.size) return std::string(scalar.name);
  }
  return fmt::format("a type of {} bytes", given.size);
}

/// Why `given` does not fit; empty if it does.
std::string misfit(const Declared& given, const Parameter& parameter) {
  const Form form = form_of(parameter);
  const bool constant_buffer = given.form == Form::buffer && form == Form::constant;
  if (given.form != form && !constant_buffer) {
    return fmt::format("it takes {}, not {}", spelling(form), spelling(given.form));
  }
  if (!type_fits(given, parameter.type)) return fmt::format("the C++ type has {}", spelling(given));

  const bool is_image = form == Form::image;
  const bool only_read =
      is_image ? parameter.access == AccessQualifier::read_only
               : form == Form::constant || has(parameter.qualifiers, TypeQualifiers::is_const);
  const bool is_read = is_image ? parameter.access != AccessQualifier::write_only : only_read;
  if (!only_read && !kiln::detail::device_writes(given.access)) {
    return "the kernel may write it, so it cannot be device_read_only";
  }
  if (is_read && !kiln::detail::device_reads(given.access)) {
    return "the kernel reads it, so it cannot be device_write_only";
  }
  return {};
}

}  // namespace

std::size_t check_signature(const RawKernel& kernel, std::initializer_list<Declared> parameters) {
  if (parameters.size() != kernel.parameter_count()) {
    throw UsageError(fmt::format("The kernel {} has {} parameters, but its C++ type lists {}.",
                                 kernel.name(), kernel.parameter_count(), parameters.size()));
  }
  for (unsigned i = 0; i < parameters.size(); ++i) {
    const std::optional<Parameter> parameter = kernel.parameter(i);
    if (!parameter) break;
    const std::string reason = misfit(parameters.begin()[i], *parameter);
    if (reason.empty()) continue;
    throw UsageError(fmt::format("Parameter {} of the kernel {} is `{} {}`: {}.", i, kernel.name(),
                                 parameter->type, parameter->name, reason));
  }
  std::uint64_t limit = 0;
  if (std::ranges::count(parameters, Form::constant, &Declared::form) == 0) return limit;
  for (const Device& device : kernel.info(kernel_info::context).devices()) {
    limit = std::max(limit, device.info(device_info::max_constant_buffer_size));
  }
  return limit;
}

void throw_large_constant(const RawKernel& kernel, unsigned index, std::size_t bytes,
                          std::size_t limit) {
  throw UsageError(fmt::format(
      "Argument {} of the kernel {} has {} bytes, but the device allows {} in constant memory. "
      "Declare the parameter `global const`.",
      index, kernel.name(), bytes, limit));
}

}  // namespace kiln::ocl::detail
