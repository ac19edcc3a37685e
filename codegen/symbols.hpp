// The names that one program gives to its arguments and types.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "codegen/target.hpp"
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
  Symbols(const Recording& traced, const Target& device) : recording(traced), target(device) {}

  const std::string& name(Binding binding);
  /// The name of a resource, which for a private array is no binding.
  const std::string& resource(std::size_t number) {
    return name({Binding::What::resource, static_cast<std::uint32_t>(number)});
  }
  /// As a parameter: "global const float* buf0".
  std::string declaration(Binding binding);
  [[nodiscard]] Kind kind_of_scalar(Binding binding) const;

  const Recording& recording;
  const Target& target;
  TypeTable types;

 private:
  std::map<Binding, std::string> names_;
  std::size_t scalars_ = 0;
  std::size_t resources_ = 0;
};

}  // namespace kiln::detail
