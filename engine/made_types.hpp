// Element types that are put together at run time, for hooks that pass several values as one.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

#include <kiln/core/type.hpp>

namespace kiln::detail {

struct MadeField {
  std::string_view name;
  const Type* type;  ///< A null one is left out.
};

// Equal requests give the same object, which lasts as long as the process.

/// A struct with C's layout.
const Type& record_of(std::string_view name, std::initializer_list<MadeField> fields);
/// The same, with a member for each scalar. A single scalar is its own type.
const Type& record_of(std::string_view name, std::span<const Kind> scalars);
/// A struct whose one member is `at[count]`.
const Type& array_of(const Type& element, std::size_t count);

}  // namespace kiln::detail
