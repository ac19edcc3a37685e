// Records the hooks of erased ranges.
#include "ranges/hooks.hpp"

#include <algorithm>

namespace kiln::detail {

ExtentList extents_of(const AnyRange& range) {
  ExtentList extents(std::max<std::size_t>(range.rank(), 1), range.size());
  range.copy_extents(extents.data());
  return extents;
}

LeafList leaves_at(const AnyRange& range, const IndexValue& i) {
  LeafList leaves(range.type());
  range.load(i, leaves);
  return leaves;
}

LeafList host_leaves(const Type& type, const void* object) {
  LeafList leaves(type);
  read_leaves(leaves, type, object);
  return leaves;
}

LeafList result_of(const AnyFunction& f, Leaves first, Leaves second) {
  const LeafList arguments(first, second);
  LeafList result(*f.result());
  run_function(result, [&] { f(arguments, result); });
  return result;
}

Value<bool> passes(const AnyFunction& test, Leaves first, Leaves second) {
  return from_term<Value<bool>>(*result_of(test, first, second).begin());
}

void trace_load(Trace& trace, std::string_view name, const AnyRange& range) {
  const Type* const parameters[] = {nullptr};
  const auto load = [&](Leaves arguments, std::span<Term> element) {
    range.load(from_term<IndexValue>(arguments[0]), element);
  };
  trace_hook(trace, name, AnyFunction::on_leaves(&range.type(), parameters, load));
}

void trace_store(Trace& trace, std::string_view name, const AnyRange& range) {
  const Type* const parameters[] = {nullptr, &range.type()};
  const auto store = [&](Leaves arguments, std::span<Term>) {
    range.store(from_term<IndexValue>(arguments[0]), arguments.subspan(1));
  };
  trace_hook(trace, name, AnyFunction::on_leaves(nullptr, parameters, store));
}

void trace_value(Trace& trace, std::string_view name, const Type& type, const void* value) {
  const auto read = [&](Leaves, std::span<Term> leaves) { read_leaves(leaves, type, value); };
  trace_hook(trace, name, AnyFunction::on_leaves(&type, {}, read));
}

}  // namespace kiln::detail
