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

/// A struct with C's layout. Null members are left out. Without `labels`, the others are called
/// `m0`, `m1` and so on.
Type lay_out_record(std::string_view name, std::span<const Type* const> members,
                    std::span<const std::string_view> labels = {});

// From here on, equal requests give the same object, which lasts as long as the process.

/// A struct with these fields.
const Type& record_of(std::string_view name, std::initializer_list<MadeField> fields);
/// The same, with a member for each scalar. A single scalar is its own type.
const Type& record_of(std::string_view name, std::span<const Kind> scalars);
/// A struct whose one member is `at[count]`.
const Type& array_of(const Type& element, std::size_t count);

}  // namespace kiln::detail
