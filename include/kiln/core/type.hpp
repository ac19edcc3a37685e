// The run-time description of an element type, which compiled code works from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::detail {

/// The scalar types. Signed and unsigned integers alternate.
enum class Kind : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

constexpr bool is_integer(Kind k) { return k >= Kind::i8 && k <= Kind::u64; }
constexpr bool is_signed(Kind k) { return is_integer(k) && static_cast<int>(k) % 2 == 1; }
constexpr bool is_float(Kind k) { return k >= Kind::f16; }

constexpr std::size_t size_of(Kind k) {
  constexpr std::uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return sizes[static_cast<int>(k)];
}

/// The name in OpenCL C: "uchar", "float".
std::string_view name_of(Kind k);

struct Type;

/// A direct member of a type that is not a scalar.
struct Field {
  std::string name;
  std::size_t offset;
  const Type* type;
};

/// A scalar at any depth of a type.
struct Leaf {
  Kind kind;
  std::size_t offset;
  std::string path;  ///< What follows a variable's name to reach it: ".pos.x", or nothing.
};

struct Type {
  enum class Shape : std::uint8_t { scalar, vector, array, record };

  explicit Type(Kind kind);
  /// `label` is a record's C++ name, and may be qualified.
  Type(Shape form, std::string_view label, std::size_t bytes, std::size_t alignment,
       std::vector<Field> members);

  Shape shape;
  std::string name;  ///< An OpenCL C identifier: "float", "float4", "Body".
  std::size_t size;
  std::size_t align;
  std::vector<Field> fields;  ///< In declaration order.
  std::vector<Leaf> leaves;   ///< Depth first.
  std::uint64_t id = 0;       ///< Equal for types with the same names and layout.
};

}  // namespace kiln::detail
