// The names and types of the built-in functions, and the extent of regions.
#include "dsl/ir.hpp"

namespace kiln::detail {

std::string_view name_of(Builtin function) {
#define KILN_NAME(name) #name,
  static constexpr std::string_view names[] = {KILN_DETAIL_BUILTINS(KILN_NAME)};
#undef KILN_NAME
  return names[static_cast<int>(function)];
}

Kind result_kind(Builtin function, Kind type) {
  if (function >= Builtin::isfinite && function <= Builtin::signbit) return Kind::boolean;
  const bool counts =
      function == Builtin::ilogb || function == Builtin::popcount || function == Builtin::clz;
  return counts ? Kind::i32 : type;
}

std::vector<std::size_t> find_closers(const Code& code) {
  std::vector<std::size_t> closers(code.order.size());
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < closers.size(); ++at) {
    const Op op = code[code.order[at]].op;
    if (op == Op::begin_else || op == Op::end) {
      closers[open.back()] = at;
      open.pop_back();
    }
    if (op == Op::begin_else || opens_region(op)) open.push_back(at);
  }
  return closers;
}

}  // namespace kiln::detail
