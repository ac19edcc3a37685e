// Spells scalar types and constants.
#include "codegen/literal.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include <kiln/core/scalar.hpp>

#include "dsl/evaluate.hpp"

namespace kiln::detail {
namespace {

// {fmt} prints the shortest decimal that reads back as the same value.
template <class T>
std::string float_literal(std::uint64_t bits, std::string_view suffix) {
  const T value = from_bits<T>(bits);
  if (!std::isnormal(value) && value != 0) {
    return fmt::format("as_{}({:#x}{})", name_of(kind_of<T>), bits, sizeof(T) == 4 ? "u" : "ul");
  }
  const std::string digits = fmt::format("{}", value);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "",
                     suffix);
}

// The least value has no literal: its magnitude does not fit the type.
template <class T>
std::string signed_literal(std::uint64_t bits, std::string_view suffix) {
  const T value = from_bits<T>(bits);
  return value == std::numeric_limits<T>::min() ? fmt::format("({}{} - 1)", value + 1, suffix)
                                                : fmt::format("{}{}", value, suffix);
}

std::string unsigned_literal(std::uint64_t bits, std::string_view suffix) {
  return bits < 1U << 20 ? fmt::format("{}{}", bits, suffix) : fmt::format("{:#x}{}", bits, suffix);
}

}  // namespace

std::string value_type(Kind kind, std::size_t lanes) {
  if (kind != Kind::boolean) return memory_type(kind, lanes);
  return lanes == 1 ? "bool" : memory_type(Kind::i32, lanes);
}

std::string memory_type(Kind kind, std::size_t lanes) {
  const auto name = name_of(kind == Kind::boolean ? Kind::u8
                            : kind == Kind::f16   ? Kind::u16
                                                  : kind);
  return lanes == 1 ? std::string(name) : fmt::format("{}{}", name, lanes);
}

std::string bits_type(Kind kind, std::size_t lanes) {
  const std::size_t size = size_of(kind);
  return memory_type(size == 1   ? Kind::u8
                     : size == 2 ? Kind::u16
                     : size == 4 ? Kind::u32
                                 : Kind::u64,
                     lanes);
}

std::string literal(Kind kind, std::uint64_t bits) {
  switch (kind) {
    case Kind::boolean: return bits != 0 ? "true" : "false";
    case Kind::i32: return signed_literal<std::int32_t>(bits, "");
    case Kind::u32: return unsigned_literal(bits, "u");
    case Kind::i64: return signed_literal<std::int64_t>(bits, "l");
    case Kind::u64: return unsigned_literal(bits, "ul");
    case Kind::f16: return fmt::format("(ushort){:#x}", bits);
    case Kind::f32: return float_literal<float>(bits, "f");
    case Kind::f64: return float_literal<double>(bits, "");
    default:
      return fmt::format("({}){}", name_of(kind),
                         from_bits<std::int32_t>(convert_bits(bits, kind, Kind::i32)));
  }
}

}  // namespace kiln::detail
