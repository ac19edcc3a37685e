// Records hooks from erased ranges and functions.
#include "ranges/hooks.hpp"

namespace kiln::detail {

LeafList leaves_at(const AnyRange& range, const IndexValue& i) {
  LeafList leaves(range.type());
  range.load(i, leaves);
  return leaves;
}

LeafList host_leaves(const Type& type, const void* object) {
  LeafList leaves(type);
  read_leaves(leaves, type, object);
  convert_leaves(leaves, type);
  return leaves;
}

LeafList parameter_at(std::size_t position, const Type& type) {
  LeafList leaves(type);
  parameter_leaves(position, leaves);
  return leaves;
}

LeafList result_of(const AnyFunction& f, Leaves first, Leaves second) {
  LeafList result(f.result());
  run_function(result, [&] { f(first, second, result); });
  return result;
}

Value<bool> passes(const AnyFunction& test, Leaves first, Leaves second) {
  Term result;
  test(first, second, {&result, 1});
  return from_term<Value<bool>>(result);
}

void trace_load(Trace& trace, std::string_view name, const AnyRange& range) {
  LeafList leaves(range.type());
  trace.record(name, {nullptr}, &range.type(), leaves,
               [&] { range.load(hook_parameter<Index>(0), leaves); });
}

void trace_store(Trace& trace, std::string_view name, const AnyRange& range) {
  trace.record(name, {nullptr, &range.type()}, nullptr, {}, [&] {
    const IndexValue i = hook_parameter<Index>(0);
    range.store(i, parameter_at(1, range.type()));
  });
}

void trace_function(Trace& trace, std::string_view name, const AnyFunction& f) {
  const auto [first, second] = f.signature().parameters;
  const auto parameter = [](std::size_t position, const Type* type) {
    return parameter_at(position, type != nullptr ? *type : type_of<std::int64_t>());
  };
  LeafList result(f.result());
  const auto body = [&, &types = f.signature().parameters, arity = f.signature().arity] {
    if (arity == 0) return f({}, {}, result);
    const LeafList a = parameter(0, types[0]);
    if (arity == 1) return f(a, {}, result);
    f(a, parameter(1, types[1]), result);
  };
  switch (f.signature().arity) {
    case 0: return trace.record(name, {}, &f.result(), result, body);
    case 1: return trace.record(name, {first}, &f.result(), result, body);
    default: return trace.record(name, {first, second}, &f.result(), result, body);
  }
}

void trace_value(Trace& trace, std::string_view name, const Type& type, const void* value) {
  LeafList leaves(type);
  trace.record(name, {}, &type, leaves, [&] { copy_terms(host_leaves(type, value), leaves); });
}

}  // namespace kiln::detail
