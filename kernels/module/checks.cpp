// Checks arguments against parameters, and converts numbers.
#include "kernels/module/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <kiln/ocl/image.hpp>

namespace kiln::detail {
namespace {

using ArgumentForm = KernelArgument::Form;
using TypeForm = DeviceType::Form;

// A host scalar, widened without loss.
struct Number {
  explicit Number(const KernelArgument& argument) {
    const Kind kind = argument.type->leaves.front().kind;
    std::memcpy(&bits, argument.object, size_of(kind));
    integer = !is_float(kind);
    if (is_signed(kind)) {
      const std::size_t unused = 64 - 8 * size_of(kind);
      const std::int64_t value = static_cast<std::int64_t>(bits << unused) >> unused;
      bits = static_cast<std::uint64_t>(value);
      negative = value < 0;
    }
    real = kind == Kind::f16   ? static_cast<double>(from_bits<half>(bits))
           : kind == Kind::f32 ? from_bits<float>(bits)
           : kind == Kind::f64 ? from_bits<double>(bits)
           : negative          ? static_cast<double>(static_cast<std::int64_t>(bits))
                               : static_cast<double>(bits);
  }

  [[nodiscard]] bool in_range_of(Kind kind) const {
    if (kind == Kind::f64) return true;
    if (is_float(kind)) {
      const double largest = kind == Kind::f16 ? 65504 : std::numeric_limits<float>::max();
      return !std::isfinite(real) || std::abs(real) <= largest;
    }
    const std::uint64_t largest =
        ~std::uint64_t{0} >> (64 - 8 * size_of(kind) + (is_signed(kind) ? 1 : 0));
    return negative ? is_signed(kind) && ~bits <= largest : bits <= largest;
  }

  [[nodiscard]] std::uint64_t bits_as(Kind kind) const {
    if (kind == Kind::f16) return to_bits(half(real));
    if (kind == Kind::f32) return to_bits(static_cast<float>(real));
    return kind == Kind::f64 ? to_bits(real) : bits;
  }

  [[nodiscard]] std::string text() const {
    if (!integer) return fmt::format("{}", real);
    return negative ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
  }

  std::uint64_t bits = 0;
  double real = 0;
  bool integer = true;
  bool negative = false;
};

bool is_scalar_type(const Type& type) { return type.shape == Type::Shape::scalar; }

// Whether `type` is nothing but scalars of that kind, in order and without gaps.
bool made_of(const Type& type, Kind kind) {
  std::size_t offset = 0;
  for (const Leaf& leaf : type.leaves) {
    const bool byte_for_bool = leaf.kind == Kind::boolean && size_of(kind) == 1;
    if ((leaf.kind != kind && !byte_for_bool) || leaf.offset != offset) return false;
    offset += size_of(kind);
  }
  return offset == type.size;
}

std::string describe_argument(const KernelArgument& argument) {
  switch (argument.form) {
    case ArgumentForm::value: return "a value of type " + argument.type->name;
    case ArgumentForm::memory: return "a buffer of " + argument.type->name;
    case ArgumentForm::local: return "LocalMemory of " + argument.type->name;
    case ArgumentForm::image: return "an image";
    case ArgumentForm::sampler: return "a sampler";
    case ArgumentForm::hook: return "a hook";
    case ArgumentForm::null: break;
  }
  return "a null pointer";
}

std::string needs(std::string_view what, const KernelArgument& argument) {
  return fmt::format("it needs {}, but was given {}", what, describe_argument(argument));
}

std::string name_of_number(const DeviceType& type) {
  return fmt::format("{}{}", name_of(type.kind), type.lanes > 1 ? std::to_string(type.lanes) : "");
}

std::string record_misfit(const DeviceType& type, const KernelArgument& argument) {
  if (type.exported != nullptr && type.exported->id != argument.type->id) {
    return needs("the C++ type " + type.exported->name, argument);
  }
  if (argument.type->size == type.size) return {};
  return fmt::format("its type has {} bytes on the device, but was given {}, which has {}",
                     type.size, describe_argument(argument), argument.type->size);
}

std::string value_misfit(const DeviceType& type, const KernelArgument& argument) {
  if (type.form == TypeForm::unknown) return {};
  if (type.form == TypeForm::record) {
    return is_scalar_type(*argument.type) ? needs("a struct", argument)
                                          : record_misfit(type, argument);
  }
  if (type.lanes > 1 || !is_scalar_type(*argument.type)) {
    const bool same =
        made_of(*argument.type, type.kind) && argument.type->leaves.size() == type.lanes;
    return same ? "" : needs("a value of type " + name_of_number(type), argument);
  }
  const Number number(argument);
  if (!number.integer && !is_float(type.kind)) return needs("an integer", argument);
  if (number.in_range_of(type.kind)) return {};
  return fmt::format("{} is out of the range of {}", number.text(), name_of(type.kind));
}

// Scalars and vectors of one kind may stand for each other, as is usual in OpenCL.
std::string element_misfit(const DeviceType& type, const KernelArgument& argument) {
  if (type.form == TypeForm::unknown) return {};
  if (type.form == TypeForm::record) return record_misfit(type, argument);
  if (!made_of(*argument.type, type.kind)) {
    return needs("elements of type " + name_of_number(type), argument);
  }
  if (type.lanes == 3 && argument.type->leaves.size() == 3) {
    return fmt::format(
        "a {0}3 takes the room of four lanes, but the elements are packed triples; "
        "declare a {0}* and use vload3",
        name_of(type.kind));
  }
  return {};
}

std::string access_misfit(const KernelParameter& parameter, Access access) {
  if (parameter.writes && !device_writes(access)) {
    return "the kernel may write to it, but the argument is device_read_only; declare it const";
  }
  if (parameter.reads && !device_reads(access)) {
    return "the kernel reads it, but the argument is device_write_only";
  }
  return {};
}

std::string image_misfit(const KernelParameter& parameter, const KernelArgument& argument) {
  using ocl::MemoryType;
  constexpr std::pair<std::string_view, MemoryType> types[] = {
      {"image1d_t", MemoryType::image1d},
      {"image1d_array_t", MemoryType::image1d_array},
      {"image1d_buffer_t", MemoryType::image1d_buffer},
      {"image2d_t", MemoryType::image2d},
      {"image2d_array_t", MemoryType::image2d_array},
      {"image3d_t", MemoryType::image3d}};
  const MemoryType given = static_cast<const ocl::RawImage*>(argument.object)->type();
  for (const auto& [name, type] : types) {
    if (name == parameter.type_name && type != given) return "the image has another shape";
  }
  return access_misfit(parameter, argument.access);
}

}  // namespace

std::string misfit(const KernelParameter& parameter, const KernelArgument& argument) {
  switch (parameter.role) {
    case KernelParameter::Role::undescribed: break;
    case KernelParameter::Role::value:
      // A typedef of sampler_t is among the types that cannot be described.
      if (argument.form == ArgumentForm::sampler && parameter.type.form != TypeForm::number) break;
      if (argument.form != ArgumentForm::value) return needs("a value", argument);
      return value_misfit(parameter.type, argument);
    case KernelParameter::Role::memory: {
      if (argument.form == ArgumentForm::null) break;
      if (argument.form != ArgumentForm::memory) return needs("a buffer", argument);
      const std::string why = element_misfit(parameter.type, argument);
      return why.empty() ? access_misfit(parameter, argument.access) : why;
    }
    case KernelParameter::Role::local:
      if (argument.form != ArgumentForm::local) return needs("kiln::LocalMemory", argument);
      return element_misfit(parameter.type, argument);
    case KernelParameter::Role::image:
      if (argument.form != ArgumentForm::image) return needs("an image", argument);
      return image_misfit(parameter, argument);
    case KernelParameter::Role::sampler:
      if (argument.form != ArgumentForm::sampler) return needs("a sampler", argument);
      break;
  }
  return {};
}

Argument value_for(const KernelParameter& parameter, const KernelArgument& argument,
                   ConvertedValue& room) {
  const DeviceType& type = parameter.type;
  if (type.form == TypeForm::number && type.lanes == 3) {
    std::memcpy(room.data(), argument.object, argument.type->size);
  } else if (type.form == TypeForm::number && is_scalar_type(*argument.type)) {
    room[0] = Number(argument).bits_as(type.kind);
  } else {
    return {.value = argument.object, .size = argument.type->size};
  }
  return {.value = room.data(), .size = type.size};
}

}  // namespace kiln::detail
