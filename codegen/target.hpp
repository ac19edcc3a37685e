// What the printer must know of a device and an executor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "dsl/ir.hpp"

namespace kiln::detail {

struct Target {
  std::string_view device_name = "the device";
  bool widen = false;  ///< Whether packs become vector types, rather than 16-byte accesses.
  std::span<const Builtin> own_math = {};  ///< The float functions to take from vector_math.cl.
  bool faulty_vectors = false;             ///< Whether vector_repairs.cl is needed.
  bool inlines = true;
  /// Whether clang's built-ins and loop pragmas may be used. PoCL's own `rint` and its kin take
  /// five times as long on scalars.
  bool clang_extensions = false;
  /// Whether `KILN_GROUP` requires a group size. PoCL compiles for that of each launch anyway, and
  /// without one its binaries can be made in the background.
  bool states_group_size = true;
  /// PoCL turns a loop in a kernel with barriers inside out, and then saves and restores each
  /// item's variables on every pass. Unrolling makes the passes fewer.
  bool unroll_in_groups = false;
  /// Intel's CPU runtime reorders a loop's float sum when it vectorises or unrolls it, unasked.
  bool reorders_loops = false;
  /// Mesa before 26.1 does not count the copy of a whole struct as a read, and so drops a store to
  /// a member that is stored again after such a copy. It keeps volatile stores.
  bool drops_member_stores = false;
  bool ptx = false;                        ///< Whether inline PTX may be used.
  std::string_view shuffle_preamble = {};  ///< For a skeleton that uses sub-groups.
  bool fp64 = true;
  bool int64_atomics = true;
  bool rounded_divide = true;  ///< Whether float division and square roots round as the host's do.
  bool flushes_subnormals = false;
  bool checked = false;
  bool contract = false;
  bool relaxed = false;  ///< Whether the driver may also reorder float operations.
  std::size_t max_parameter_bytes = 1024;

  [[nodiscard]] bool takes_own_math(const Node& node) const {
    return node.op == Op::builtin && node.kind == Kind::f32 &&
           std::ranges::count(own_math, builtin_of(node)) != 0;
  }

  /// Whether the driver's vector form of `node` fails the sweep in tests/codegen/math_sweep.cpp.
  [[nodiscard]] bool repairs(const Node& node) const {
    using enum Builtin;
    if (!faulty_vectors || node.op != Op::builtin) return false;
    const Builtin f = builtin_of(node);
    return node.kind == Kind::f32 ? f == tan || f == ldexp
                                  : f == fmod || f == pow || f == remainder;
  }
};

}  // namespace kiln::detail
