// Prints the statements of one function.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "codegen/lanes.hpp"
#include "codegen/symbols.hpp"
#include "codegen/windows.hpp"
#include "dsl/ir.hpp"

namespace kiln::detail {

/// The function's index is `i`, its other parameters are `a`, `b` and so on, and it fills `result`.
struct BodyForm {
  /// If set, the body handles `lanes` elements in vectors, and parameters and result are arrays.
  const Widening* widening = nullptr;
  std::size_t lanes = 1;
  /// Arrays of these types hold all lanes of their first scalar, then all of the next, and so on.
  std::span<const Type* const> planar = {};
  /// If set, the body is that of a loop over `lane`, and these accesses go to registers.
  const Windows* windows = nullptr;
  std::size_t indent = 1;
  /// Whether the members of a record are loaded one by one. LLVM would join them into a gather,
  /// whose latency a walk along links then pays at each step.
  bool single_loads = false;
};

std::string parameter_name(const Recording& recording, const Hook& hook, std::size_t position);

/// The name of a window's union of `words` and `items`.
std::string window_name(const Windows& windows, std::size_t number, Symbols& symbols);

/// The call that answers the query `item`.
std::string item_call(const Node& item);

std::string print_body(const Code& code, const Hook& hook, Symbols& symbols, const BodyForm& form);

}  // namespace kiln::detail
