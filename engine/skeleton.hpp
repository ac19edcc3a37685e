// A skeleton: OpenCL C that calls named hooks, and all that decides the program made from it.
#pragma once

#include <boost/container/small_vector.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <kiln/dsl/trace.hpp>
#include <kiln/engine/span.hpp>

#include "codegen/program.hpp"
#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

template <class T, std::size_t N>
using SmallVector = boost::container::small_vector<T, N>;

struct LaunchSize {
  template <class Integer>
  LaunchSize(Size which, Integer number) : size(which), value(static_cast<std::uint64_t>(number)) {}

  Size size;
  std::uint64_t value;
};

/// OpenCL C of a user's own, which follows a skeleton's sources.
class UserSource {
 public:
  virtual ~UserSource() = default;

  /// Differs if the text or the options do.
  [[nodiscard]] virtual std::string_view key() const = 0;
  [[nodiscard]] virtual std::string text() const = 0;
  [[nodiscard]] virtual std::string_view options() const = 0;
  /// Data of its own, which is kept with each program that is made from it.
  [[nodiscard]] virtual std::shared_ptr<const void> make_notes() const = 0;
};

struct Skeleton {
  std::string_view name;
  /// Joined in order. A long one is known by its address, so it must have static storage.
  SmallVector<std::string_view, 20> sources;
  const UserSource* user_source = nullptr;
  /// Every hook that may be traced. Like `macros`, it must follow from the sources and constants.
  SmallVector<DeclaredHook, 8> hooks = {};
  SkeletonMacros macros = {};
  SmallVector<NamedType, 8> types = {};
  SmallVector<NamedConstant, 28> constants = {};
  /// The lanes of the hooks' `_pack` forms: 1, 2, 4, 8 or 16.
  std::size_t pack = 1;
  /// See `SkeletonText::planar`.
  SmallVector<NamedType, 1> planar = {};
  /// Whether an output may be an input, if both are touched only at the hooks' own index.
  bool in_place = false;
  /// Whether overlap is the user's affair, so that only an output's indices are copied.
  bool may_overlap = false;
  /// Whether a hook runs exactly once for each element, so that its effects are not repeated.
  bool runs_hooks_once = false;
  /// The most registers for each work-item, where the driver takes such a limit. Zero sets none.
  std::size_t max_registers = 0;
  /// Whether its primitives take sub-groups where a GPU has them. It must follow from the sources.
  bool uses_sub_groups = false;
  /// See `SkeletonText` for these two.
  bool writes_through_hooks = false;
  std::size_t tally_bytes = 0;
  /// About how many times this call runs its hooks. With zero, the program is never specialised.
  std::size_t work = 0;
  std::string_view seldom_hook = {};  ///< One that runs far less often than that.
  /// What a specialised program may learn of the launch. The same key must list the same sizes.
  SmallVector<LaunchSize, 11> sizes = {};
  /// Fits the form to the lowered hooks, before a program is printed, and may add some. It may go
  /// by the device, the code and its facts, and what the key holds, but not by `work` or `sizes`.
  /// Returns whether a specialised program got a form that is worth a build by itself.
  bool (*adapt)(Skeleton&, LoweredProgram&, const DeviceTraits&) = nullptr;
  CallSite site = CallSite::unknown();

  /// The value of one of `constants`, or zero if it is not among them.
  [[nodiscard]] std::size_t constant(std::string_view macro) const;
  /// Adds or changes one.
  void define(const NamedConstant& constant);
};

/// A skeleton's pack and constants, as `Skeleton::adapt` left them.
struct SkeletonForm {
  /// A constant that it lacks is zero.
  [[nodiscard]] std::size_t constant(std::string_view macro) const;

  std::size_t pack = 1;
  std::vector<NamedConstant> constants;
};

/// The bytes of all the elements that the trace's hooks reach at their own index.
std::size_t streamed_bytes(const Trace& trace);

/// Whether a hook holds a loop, so that one element may be much work.
inline bool has_loops(const Trace& trace) { return trace.recording().has_loops; }

/// The lanes that suit the trace on a device: on a GPU, those that make its accesses 16 bytes wide.
/// `value_size` is that of any further value which each lane holds.
std::size_t pack_for(const Trace& trace, const DeviceTraits& device, std::size_t value_size = 1);

}  // namespace kiln::detail
