// Builds the descriptions of element types.
#include <kiln/core/element.hpp>

#include <fmt/core.h>
#include <boost/core/demangle.hpp>

#include <deque>
#include <mutex>

namespace kiln::detail {
namespace {

std::string field_name(Family family, std::size_t i, std::size_t count) {
  switch (family) {
    case Family::vec: return count <= 4 ? std::string(1, "xyzw"[i]) : fmt::format("s{:x}", i);
    case Family::complex: return i == 0 ? "re" : "im";
    case Family::pair: return i == 0 ? "first" : "second";
    case Family::foreign:
    case Family::tuple: return fmt::format("m{}", i);
    default: return fmt::format("{}", i);
  }
}

std::string type_name(Family family, const std::type_info& info, const std::vector<Field>& fields) {
  const std::string& first = fields.front().type->name;
  switch (family) {
    case Family::foreign:
    case Family::record: return boost::core::demangle(info.name());
    case Family::vec:
      return fmt::format("{}{}{}", first, fields.size(), fields.size() == 3 ? "_packed" : "");
    case Family::array: return fmt::format("array_{}_{}", first, fields.size());
    case Family::complex: return "complex_" + first;
    default: break;
  }
  std::string name = family == Family::pair ? "pair" : "tuple";
  for (const Field& field : fields) name += "_" + field.type->name;
  return name;
}

}  // namespace

// Descriptions are never destroyed, because global buffers may use them during exit.

const Type& scalar_type(Kind kind) {
  static const auto* const types = [] {
    auto* all = new std::vector<Type>;
    for (int k = 0; k <= static_cast<int>(Kind::f64); ++k) all->emplace_back(static_cast<Kind>(k));
    return all;
  }();
  return (*types)[static_cast<std::size_t>(kind)];
}

const Type& compound_type(Family family, const std::type_info& info, const void* object,
                          std::size_t size, std::size_t align,
                          std::initializer_list<MemberInfo> members) {
  std::vector<Field> fields;
  for (const MemberInfo& member : members) {
    fields.push_back(
        {member.name != nullptr ? member.name : field_name(family, fields.size(), members.size()),
         static_cast<std::size_t>(static_cast<const char*>(member.address) -
                                  static_cast<const char*>(object)),
         member.type});
  }
  const auto shape = family == Family::array                       ? Type::Shape::array
                     : family == Family::vec && fields.size() != 3 ? Type::Shape::vector
                                                                   : Type::Shape::record;
  const std::string name = type_name(family, info, fields);

  static std::mutex mutex;
  static auto* const types = new std::deque<Type>;
  const std::lock_guard lock(mutex);
  return types->emplace_back(shape, name, size, align, std::move(fields));
}

}  // namespace kiln::detail
