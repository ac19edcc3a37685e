// The names and types of the built-in functions.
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

}  // namespace kiln::detail
