// Assembles a whole program: the definitions of a trace's hooks in front of a skeleton's text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/lowering.hpp"
#include "codegen/symbols.hpp"
#include "codegen/target.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

struct NamedType {
  std::string_view name;
  const Type* type;
};

struct NamedConstant {
  template <class Integer>
  NamedConstant(std::string_view macro, Integer number)
      : name(macro), value(static_cast<std::int64_t>(number)) {}

  std::string_view name;
  std::int64_t value;
};

/// A hook that a skeleton calls, if it was traced.
struct DeclaredHook {
  enum Forms : std::uint8_t {
    scalar,  ///< Only `name(...)`.
    packed,  ///< `name_pack(...)` too.
  };

  DeclaredHook(const char* hook, Forms wanted = scalar) : name(hook), forms(wanted) {}
  DeclaredHook(std::string_view hook, Forms wanted) : name(hook), forms(wanted) {}

  static Forms packed_if(bool wanted) { return wanted ? packed : scalar; }

  std::string_view name;
  Forms forms;
};

/// The macros that a skeleton uses, of those that are printed only on demand.
struct SkeletonMacros {
  bool locals = false;   ///< `KILN_LOCALS`, which declares the hooks' local arrays.
  bool inputs = false;   ///< `KILN_INPUTS`: see `inputs_macro`.
  bool tallies = false;  ///< `KILN_TALLIES_BEGIN` and `KILN_TALLIES_END`: see `print_tallies`.
};

/// A skeleton, as the printer sees it.
struct SkeletonText {
  std::span<const std::string_view> sources;
  std::span<const DeclaredHook> hooks = {};
  SkeletonMacros macros = {};
  std::span<const NamedType> types = {};
  std::span<const NamedConstant> constants = {};
  std::size_t pack = 1;
  /// Types whose packs the skeleton only passes from hook to hook, so that each member may have a
  /// vector of its own. If they do, a macro of the given name puts a pack in order, and that name
  /// after `KILN_HAS_` is defined as 1.
  std::span<const NamedType> planar = {};
  /// Whether its kernels write only through hooks, so that what those only read is `restrict`.
  bool writes_through_hooks = false;
  /// The local memory in which atomic updates may be combined: see `print_tallies`.
  std::size_t tally_bytes = 0;
  /// Whether the names in `KILN_PARAMS` start with `kiln_`, so that users' own cannot hide them.
  bool reserved_names = false;
};

struct PrintedProgram {
  std::string text;
  std::vector<Binding> parameters;  ///< What `KILN_PARAMS` declares.
  std::vector<Node> tabled;         ///< The slots and constants that the spill buffer starts with.
  std::vector<Binding> spilled;     ///< What follows them.
};

/// Whether the hook number `k` is inlined into its skeleton.
bool is_inlined(const LoweredProgram& program, std::size_t k, const Target& target);

/// Throws `UnsupportedError` if the target cannot run the program.
PrintedProgram print_program(const LoweredProgram& lowered, const SkeletonText& skeleton,
                             const Target& target);

/// The recording's only hook as a free-standing function, for hand-written sources. Host scalars
/// become literals, and a captured buffer is a `UsageError`.
std::string print_function(const Recording& recording, const std::string& name);

/// The definitions of `types` and of the structs in them, with typedefs, for hand-written sources.
std::string print_types(std::span<const Type* const> types);

}  // namespace kiln::detail
