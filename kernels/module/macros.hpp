// Expands macros as the C preprocessor does, for the operand of an #include.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <kiln/core/function_ref.hpp>

namespace kiln::detail {

/// Gives what follows a macro's name in its `#define`, or null if the name is no macro.
using MacroLookup = FunctionRef<const std::string*(const std::string&)>;

/// `text`, which has no comments, with its macros expanded. Empty if a call does not fit its macro
/// or the result grows without measure.
std::optional<std::string> expand_macros(std::string_view text, MacroLookup lookup);

}  // namespace kiln::detail
