// Printing from a lambda, for debugging.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include <kiln/dsl/value.hpp>

namespace kiln {
namespace detail {

void print_terms(std::string_view format, std::initializer_list<std::span<const Term>> values);

}  // namespace detail

/// Writes `format` to standard output with a value in place of each `{}`, once for each element
/// that gets here. `{{` and `}}` are braces. A device's lines come in any order, by the time that
/// the executor has finished.
template <detail::Operand... X>
void print(std::string_view format, const X&... values) {
  detail::print_terms(format, {detail::terms<detail::ElementOf<X>>(values)...});
}

}  // namespace kiln
