// Prints a hook as OpenCL C functions, and the macros through which a skeleton calls them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/lowering.hpp"
#include "codegen/symbols.hpp"
#include "dsl/ir.hpp"

namespace kiln::detail {

/// A lowered hook, and what it needs.
struct HookCode {
  const Hook& hook;
  const Code& code;
  const Obstacle& obstacle;
  std::vector<Binding> bindings;  ///< What it needs from the host, in the order of first use.
  std::vector<std::size_t> private_arrays;
  bool inlined = true;
};

HookCode bind_hook(const LoweredHook& hook, Symbols& symbols);

/// How the bindings reach a function.
struct Passing {
  /// If not empty, these scalars come through the spill buffer, in this order.
  const std::vector<Binding>& spilled;
  /// Whether scalars are literals, for a function that is called from outside any skeleton.
  bool baked = false;
};

struct PackForm {
  std::size_t lanes;
  bool widen;  ///< To vector types, rather than a loop over the lanes.
  const std::vector<Alignment>& alignments;  ///< By resource.
  std::span<const Type* const> planar = {};  ///< See `BodyForm::planar`.
};

struct PrintedFunction {
  std::string definition;
  std::string macro;
};

/// The function for one element, named `name`.
PrintedFunction print_scalar(const HookCode& hook, const std::string& name, Symbols& symbols,
                             const Passing& passing);

/// The function for a pack of elements. It may call the one for one element, `scalar_name`.
PrintedFunction print_pack(const HookCode& hook, const std::string& scalar_name, Symbols& symbols,
                           const Passing& passing, const PackForm& form);

/// The function that puts a pack of `SkeletonText::planar` in order.
PrintedFunction print_from_planes(std::string_view macro, const Type& type, std::size_t lanes,
                                  Symbols& symbols);

}  // namespace kiln::detail
