// The names that one program gives to its arguments and types.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/target.hpp"
#include "codegen/types.hpp"
#include "dsl/optimise/facts.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

/// One thing that the host passes to a generated kernel.
struct Binding {
  enum class What : std::uint8_t {
    slot,      ///< A host scalar.
    offset,    ///< The first element of a resource.
    count,     ///< Its number of elements.
    zero,      ///< A zero that the driver's compiler cannot see.
    resource,  ///< Its memory or handle.
    tally,     ///< The local memory in which its atomic updates are combined.
    spill,  ///< A buffer of tables, and of scalars that the kernel has no room for: 8 bytes each.
    fault,  ///< A buffer for the report of a bad index.
  };

  What what;
  std::uint32_t number = 0;  ///< Of the slot or resource in the recording.

  [[nodiscard]] bool is_scalar() const { return what <= What::zero; }
  friend auto operator<=>(const Binding&, const Binding&) = default;
};

inline Kind kind_of_scalar(Binding binding, const Recording& recording) {
  if (binding.what == Binding::What::slot) return recording.slots[binding.number].kind;
  return binding.what == Binding::What::zero ? Kind::u32 : Kind::i64;
}

inline bool has_slots(const std::vector<Node>& table) {
  return std::ranges::find(table, Op::slot, &Node::op) != table.end();
}

/// Names things in the order in which they are first asked for, which does not depend on the order
/// in which they were recorded.
class Symbols {
 public:
  Symbols(const Recording& traced, const Target& device, std::string_view prefix = "")
      : recording(traced), target(device), prefix_(prefix) {}

  const std::string& name(Binding binding);
  /// The name of a resource, which for a private array is no binding.
  const std::string& resource(std::size_t number) {
    return name({Binding::What::resource, static_cast<std::uint32_t>(number)});
  }
  /// As a parameter: "global const float* buf0".
  std::string declaration(Binding binding);

  /// The entry of a table at `position`, which is an int.
  std::string table_entry(const std::vector<Node>& entries, const std::string& position);

  const Recording& recording;
  const Target& target;
  TypeTable types;
  std::span<const Alignment> alignments;  ///< By resource, or empty.
  std::set<std::size_t> tallied;          ///< The resources that have a tally.
  /// The spill buffer starts with these slots and constants.
  std::vector<Node> tabled;
  std::string constant_tables;  ///< Their definitions.

  /// Gives a table its place: in the spill buffer, unless it has only constants.
  void add_table(const std::vector<Node>& entries);

 private:
  std::string_view prefix_;  ///< Of the names of scalars and resources.
  std::map<Binding, std::string> names_;
  std::vector<std::pair<std::vector<Node>, std::string>> tables_;  ///< With each, its start.
  std::size_t scalars_ = 0;
  std::size_t resources_ = 0;
};

}  // namespace kiln::detail
