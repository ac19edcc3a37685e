// Prints struct definitions.
#include "codegen/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codegen/literal.hpp"
#include "core/rounding.hpp"

namespace kiln::detail {
namespace {

bool is_packed(const Type& type) {
  return std::ranges::any_of(type.fields, [&](const Field& field) {
    return field.offset % field.type->align != 0 || field.type->align > type.align;
  });
}

std::string attributes(const Type& type) {
  const bool natural = std::ranges::any_of(
      type.fields, [&](const Field& field) { return field.type->align == type.align; });
  if (is_packed(type)) return fmt::format("__attribute__((packed, aligned({}))) ", type.align);
  return natural ? "" : fmt::format("__attribute__((aligned({}))) ", type.align);
}

}  // namespace

// Members go in the order of their offsets, which for a std::tuple is not that of their positions.
std::string TypeTable::members(const Type& type) {
  if (type.shape == Type::Shape::array) {
    return fmt::format("  {} at[{}];\n", name(*type.fields[0].type), type.fields.size());
  }
  std::vector<Field> fields = type.fields;
  std::ranges::sort(fields, {}, &Field::offset);
  const bool packed = is_packed(type);
  std::string text;
  std::size_t end = 0;
  const auto pad_to = [&](std::size_t offset, std::size_t align) {
    // NVIDIA's compiler may never finish with a struct in which a word is partly padding.
    const bool named = end % 4 != 0 && (offset == type.size || !positional_);
    if (end == offset || (round_up(end, align) == offset && !named)) return;
    text += fmt::format("  uchar kiln_padding{}[{}];\n", end, offset - end);
  };
  for (const Field& field : fields) {
    pad_to(field.offset, packed ? 1 : field.type->align);
    text += fmt::format("  {} {};\n", name(*field.type), field.name);
    end = field.offset + field.type->size;
  }
  pad_to(type.size, type.align);
  return text;
}

std::string TypeTable::name(const Type& type) {
  if (type.shape == Type::Shape::scalar || type.shape == Type::Shape::vector) {
    has_double_ = has_double_ || type.leaves[0].kind == Kind::f64;
    return memory_type(type.leaves[0].kind, type.leaves.size());
  }
  if (const auto known = tags_.find(type.id); known != tags_.end()) return known->second;

  const std::string body = members(type);
  const int earlier = uses_of_name_[type.name]++;
  const std::string tag = earlier == 0 ? type.name : fmt::format("{}_{}", type.name, earlier + 1);
  definitions_ += fmt::format(
      "#ifndef KILN_HAS_{0}_{1:x}\n#define KILN_HAS_{0}_{1:x}\nstruct {2}{0} "
      "{{\n{3}}};\n#endif\n\n",
      tag, type.id & 0xffffffff, attributes(type), body);
  typedefs_ += fmt::format("typedef struct {0} {0};\n", tag);
  return tags_[type.id] = "struct " + tag;
}

}  // namespace kiln::detail
