// The names that one program gives to its arguments and types.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "codegen/types.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

/// One thing that the host passes to a generated kernel.
struct Binding {
  enum class What : std::uint8_t {
    slot,      ///< A host scalar.
    offset,    ///< The first element of a resource.
    count,     ///< Its number of elements.
    resource,  ///< Its memory or handle.
    spill,     ///< A buffer of the scalars that the kernel has no room for, 8 bytes each.
    fault,     ///< A buffer for the report of a bad index.
  };

  What what;
  std::uint32_t number = 0;  ///< Of the slot or resource in the recording.

  [[nodiscard]] bool is_scalar() const { return what <= What::count; }
  friend auto operator<=>(const Binding&, const Binding&) = default;
};

/// Names things in the order in which they are first asked for, which does not depend on the order
/// in which they were recorded.
class Symbols {
 public:
  explicit Symbols(const Recording& traced) : recording(traced) {}

  const std::string& name(Binding binding);
  /// The name of a resource, which for a private array is no binding.
  const std::string& resource(std::size_t number) {
    return name({Binding::What::resource, static_cast<std::uint32_t>(number)});
  }
  /// As a parameter: "global const float* buf0".
  std::string declaration(Binding binding);
  [[nodiscard]] Kind kind_of_scalar(Binding binding) const;

  [[nodiscard]] bool takes_own_math(const Node& node) const {
    return node.op == Op::builtin && node.kind == Kind::f32 &&
           std::ranges::count(own_math, builtin_of(node)) != 0;
  }

  const Recording& recording;
  TypeTable types;
  bool unroll_in_groups = false;      ///< As in `Target`.
  std::span<const Builtin> own_math;  ///< As in `Target`.

 private:
  std::map<Binding, std::string> names_;
  std::size_t scalars_ = 0;
  std::size_t resources_ = 0;
};

}  // namespace kiln::detail
