// Reverse-mode differentiation of one function, as passes over its code.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include <kiln/dsl/memory.hpp>

#include "dsl/ir.hpp"

namespace kiln::detail {

/// The resources that some access may load from after another has stored, in one call of `code`.
std::vector<bool> find_reloaded(const Code& code, std::size_t resources);

/// Computes outside all branches and loops each integer that needs nothing from within them.
void hoist_integers(Code& code);

/// Turns private arrays into variables, and so the elements of each `reloaded` resource that has a
/// single index. False if an array is too large for that.
bool keep_in_variables(Code& code, std::span<const Resource> resources,
                       const std::vector<bool>& reloaded);

/// What a value has to do with those that are differentiated by.
enum class Flow : std::uint8_t {
  none,
  bits,    ///< Its integers may encode a float that has slopes, so no float may be made of them.
  slopes,  ///< Its floats may change smoothly with them.
  both,
};

constexpr Flow operator|(Flow a, Flow b) {
  return static_cast<Flow>(static_cast<int>(a) | static_cast<int>(b));
}
constexpr bool has_slopes(Flow flow) { return flow >= Flow::slopes; }

/// By node, from those of the resources.
std::vector<Flow> find_flows(const Code& code, std::span<const Flow> resources);
/// By node: the floats that have slopes and pass them on to a store or an output.
std::vector<bool> find_active(const Code& code, const std::vector<Flow>& flows);

/// A half's gradient is a float.
constexpr Kind gradient_kind(Kind kind) { return kind == Kind::f16 ? Kind::f32 : kind; }

/// The code that takes the gradient of each float that a function gives, and hands on that of each
/// active one that it loads. It loads what it needs of the function's inputs, and stores only to
/// arrays of its own.
struct Adjoint {
  /// A `report` of the gradient, in the branches and loops that the load had.
  struct Sink {
    Id node;
    Id index;
  };
  /// It runs backwards, between the same bounds. The opener is zero if it keeps checkpoints.
  struct Loop {
    Id opener;
    Id counter;  ///< Of 8 bytes.
  };
  struct Array {
    Kind kind;
    std::size_t count;
  };

  Code code;
  // By the function's own nodes.
  std::map<Id, Id> sources;  ///< Each is a `Mark::source` of the store's index.
  std::map<Id, Sink> sinks;
  std::map<Id, Loop> loops;
  std::vector<Array> arrays;  ///< As resources, they follow the function's.
  std::string_view obstacle;  ///< If not empty: what a gradient would have to pass, and cannot.
};

/// No load of `code` may see one of its stores.
Adjoint reverse(const Code& code, const std::vector<Flow>& flows, std::size_t resources);

/// The part of some code that a few of its nodes need.
struct Slice {
  Sequence order;
  bool has_loops = false;
  bool carries = false;  ///< Whether a pass of a bound loop needs what another has left.
  double time = 0;       ///< Roughly, in simple operations.
};

/// A load needs the stores to its resource only from `first_array` on. Each of the `bound` loops is
/// to run one pass, whose counter is given.
Slice slice_of(const Code& code, const Sequence& order, std::span<const Id> roots,
               std::size_t first_array, std::span<const Adjoint::Loop> bound = {});

}  // namespace kiln::detail
