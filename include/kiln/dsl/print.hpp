// Printing from a lambda, for debugging.
#pragma once

#include <initializer_list>
#include <iosfwd>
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

/// Writes a value that the host knows: `b[i]` outside a lambda, or a `Var` of one that the host
/// runs.
template <class Char, class Traits, detail::ScalarOperand X>
requires detail::Traced<X>
auto& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  static_assert(!detail::Strict<X>,
                "A lambda that runs on a device cannot write to a stream. Use kiln::print.");
  using T = detail::ElementOf<X>;
  return out << detail::from_bits<T>(detail::host_bits(detail::term(x), detail::kind_of<T>));
}

}  // namespace kiln
