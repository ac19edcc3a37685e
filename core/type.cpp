// Names and flattens element types.
#include <kiln/core/type.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>

namespace kiln::detail {
namespace {

// "ns::Pair<int>" becomes "Pair_int".
std::string identifier_from(std::string_view label) {
  const auto scope = label.substr(0, label.find('<')).rfind("::");
  if (scope != std::string_view::npos) label.remove_prefix(scope + 2);
  std::string name;
  for (const char c : label) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

// A C++ member may have a name that OpenCL C reserves.
bool is_reserved(std::string_view name) {
  constexpr std::string_view reserved[] = {"constant",   "generic",  "global",   "half",
                                           "kernel",     "local",    "pipe",     "read_only",
                                           "read_write", "restrict", "vec_step", "write_only"};
  return std::ranges::find(reserved, name) != std::end(reserved);
}

}  // namespace

std::string_view name_of(Kind k) {
  constexpr std::string_view names[] = {"bool", "char", "uchar", "short", "ushort", "int",
                                        "uint", "long", "ulong", "half",  "float",  "double"};
  return names[static_cast<int>(k)];
}

Type::Type(Kind kind)
    : shape(Shape::scalar),
      name(name_of(kind)),
      size(size_of(kind)),
      align(size),
      leaves{{kind, 0, ""}},
      id(static_cast<std::uint64_t>(kind)) {}

Type::Type(Shape form, std::string_view label, std::size_t bytes, std::size_t alignment,
           std::vector<Field> members)
    : shape(form),
      name(identifier_from(label)),
      size(bytes),
      align(alignment),
      fields(std::move(members)) {
  std::string description = fmt::format("{} {} {}", name, size, align);
  if (is_reserved(name)) name += '_';
  for (Field& field : fields) {
    if (is_reserved(field.name)) field.name += '_';
    description += fmt::format(" {} {} {}", field.name, field.offset, field.type->id);
    const std::string step = (shape == Shape::array ? ".at[" + field.name + "]" : "." + field.name);
    for (const Leaf& leaf : field.type->leaves) {
      leaves.push_back({leaf.kind, field.offset + leaf.offset, step + leaf.path});
    }
  }
  id = std::hash<std::string>{}(description);
}

}  // namespace kiln::detail
