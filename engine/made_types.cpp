// Lays out and keeps the types that are made at run time.
#include "engine/made_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include <kiln/core/element.hpp>
#include <kiln/core/function_ref.hpp>

#include "core/rounding.hpp"

namespace kiln::detail {
namespace {

struct TypeRequest {
  std::string name;
  std::vector<const Type*> members;
  std::size_t count = 1;

  friend bool operator==(const TypeRequest&, const TypeRequest&) = default;
};

const Type& kept_type(const TypeRequest& request, FunctionRef<Type()> make) {
  static std::mutex mutex;
  static auto& made = *new std::multimap<const Type*, std::pair<TypeRequest, Type>>;
  const std::lock_guard lock(mutex);
  const Type* const last = request.members.empty() ? nullptr : request.members.back();
  for (auto [at, end] = made.equal_range(last); at != end; ++at) {
    if (at->second.first == request) return at->second.second;
  }
  return made.emplace(last, std::pair(request, make()))->second.second;
}

}  // namespace

Type lay_out_record(std::string_view name, std::span<const Type* const> members,
                    std::span<const std::string_view> labels) {
  std::vector<Field> fields;
  std::size_t end = 0, align = 1;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const Type* const type = members[k];
    if (type == nullptr) continue;
    fields.push_back({labels.empty() ? fmt::format("m{}", k) : std::string(labels[k]),
                      round_up(end, type->align), type});
    end = fields.back().offset + type->size;
    align = std::max(align, type->align);
  }
  return {Type::Shape::record, name, round_up(end, align), align, std::move(fields)};
}

const Type& record_of(std::string_view name, std::initializer_list<MadeField> fields) {
  TypeRequest request = {std::string(name), {}};
  for (const MadeField& field : fields) request.members.push_back(field.type);
  return kept_type(request, [&] {
    std::vector<std::string_view> labels;
    for (const MadeField& field : fields) labels.push_back(field.name);
    return lay_out_record(name, request.members, labels);
  });
}

const Type& record_of(std::string_view name, std::span<const Kind> scalars) {
  if (scalars.size() == 1) return scalar_type(scalars[0]);
  TypeRequest request = {std::string(name), {}};
  for (const Kind kind : scalars) request.members.push_back(&scalar_type(kind));
  return kept_type(request, [&] { return lay_out_record(name, request.members); });
}

const Type& array_of(const Type& element, std::size_t count) {
  return kept_type({"", {&element}, count}, [&] {
    std::vector<Field> members;
    for (std::size_t k = 0; k < count; ++k) {
      members.push_back({std::to_string(k), k * element.size, &element});
    }
    return Type(Type::Shape::array, element.name + "_array" + std::to_string(count),
                count * element.size, element.align, members);
  });
}

}  // namespace kiln::detail
