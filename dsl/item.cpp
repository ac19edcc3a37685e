// An item's place in its group.
#include <kiln/dsl/item.hpp>

namespace kiln::detail {
namespace {

Value<int> asked(ItemQuery query, int d) { return from_term<Value<int>>(query_item(query, d)); }

}  // namespace

GroupPlace::GroupPlace() : size(constant(1)) {
  for (int d = 0; d < 3; ++d) {
    rank += asked(ItemQuery::local_id, d) * size;
    size *= asked(ItemQuery::local_size, d);
  }
}

void GroupPlace::for_each_distance(FunctionRef<void(const Value<int>&)> body) const {
  loop(constant(0), constant(32) - clz(size - constant(1)),
       [&](const auto& step) { body(constant(1) << step); });
}

}  // namespace kiln::detail
