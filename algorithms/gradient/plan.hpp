// How one call of a program reaches its buffers, and the kernels that hand its gradients on.
//
// A plan follows from the program, its integers and where its spans lie, and needs no device.
#pragma once

#include <kiln/engine/span.hpp>

#include "algorithms/gradient/forms.hpp"

namespace kiln::detail::gradient {

/// What a call does with one storage.
struct BufferUse {
  /// How the gradient of what was stored is taken.
  enum class Taking : std::uint8_t {
    none,
    added,     ///< Only atomic sums write, so it also stays.
    covered,   ///< Each element is stored once, so the whole gradient is used up.
    distinct,  ///< No element is stored twice. It is read, and cleared afterwards.
    owned,     ///< Each element is stored by one item. It is cleared as it is read.
    shared,    ///< The same, by an atomic exchange.
  };

  std::size_t resource;  ///< One of those in it.
  std::size_t count;     ///< The elements of the whole storage.
  bool read = false;
  bool needed = false;    ///< Whether the adjoint reads it.
  bool in_place = false;  ///< Whether spans that it reads and writes overlap.
  Taking taking = Taking::none;
  Flow given = Flow::none;  ///< Of what is stored.
};

/// The active loads of one scalar at one index.
struct Tap {
  std::size_t buffer;
  std::uint16_t leaf;
  Kind kind;
  Form form;  ///< From the start of the storage.
  std::vector<Id> loads;
  std::vector<Id> loops;  ///< Those whose counters the index depends on.
  Sequence slice = {};    ///< In a gather that does not spill: what its gradient needs.
};

struct Pass {
  enum class Is : std::uint8_t {
    own,      ///< Each item has one element, and the main kernel adds to it.
    stencil,  ///< Each element gathers from its neighbours.
    shifted,  ///< Each element works out which item read it.
    reduce,   ///< The index stays the same along some axes, which are summed.
  };

  Is is;
  std::vector<Tap> taps;
  /// Whether the main kernel stores each tap's gradient, rather than the pass computing it again.
  bool spills = false;
  Sequence slice = {};  ///< In a reduction that does not spill.
};

/// What the main kernel does with the gradient of a load.
struct Route {
  enum class To : std::uint8_t { tap, scatter, atomic };

  To to;
  std::size_t pass = 0, tap = 0;
};

struct Plan {
  /// `storages` numbers the storage of each resource that has one.
  Plan(std::shared_ptr<const Program> code, const Recording& call,
       std::span<const std::size_t> storages, std::vector<BufferUse> uses,
       std::span<const std::uint64_t> slots, Shape shape);

  [[nodiscard]] const Shape& extents() const { return forms.extents(); }
  [[nodiscard]] std::size_t volume() const { return volume_of(extents()); }
  /// The index of an access, from the start of its storage.
  [[nodiscard]] std::optional<Form> form_of(Id access) const;
  /// Whether no two items can reach one element by these accesses.
  [[nodiscard]] bool is_owned(std::span<const Id> accesses) const;
  [[nodiscard]] std::size_t buffer_of(Id access) const {
    return resource_buffers[resource_of(program->code[access])];
  }
  /// The elements that a tap spills.
  [[nodiscard]] double spill_of(const Tap& tap) const;

  std::shared_ptr<const Program> program;
  Forms forms;
  std::vector<Span> spans;  ///< By resource, without their storage.
  std::vector<std::size_t> resource_buffers;
  std::vector<BufferUse> buffers;
  std::string_view obstacle;  ///< As a program's.

  std::vector<Pass> passes;
  std::map<Id, Route> routes;     ///< By load.
  Sequence main;                  ///< Slices of the adjoint: for the routes,
  Sequence clearing;              ///< and for the distinct stores.
  bool main_has_effects = false;  ///< Whether it writes anything but one value for each tap.
};

/// Fills in the passes of a plan whose program has an adjoint.
void plan_passes(Plan& plan);

}  // namespace kiln::detail::gradient
