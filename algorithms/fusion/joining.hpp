// Whether a statement may join a group, and whether that pays.
#pragma once

#include <optional>

#include "algorithms/fusion/plan.hpp"

namespace kiln::detail::fusion {

class Joiner {
 public:
  /// `inlined` lists, for each statement, those whose values it computes for itself.
  Joiner(std::span<const Statement> statements,
         std::span<const SmallVector<std::uint16_t, 4>> inlined, const DeviceTraits& device)
      : statements_(statements), inlined_(inlined), device_(device) {}

  /// Whether the order of two statements matters.
  [[nodiscard]] bool conflict(std::size_t a, std::size_t b) const;
  [[nodiscard]] bool conflict(const Group& group, std::size_t statement) const;
  /// The bytes that the statement would not have to move if it were in the group.
  [[nodiscard]] std::size_t shared_bytes(const Group& group, std::size_t statement) const;

  /// The statement's place in the group, if the result stays the same and comes no later.
  [[nodiscard]] std::optional<Member> place(const Group& group, std::size_t statement) const;
  void add(Group& group, const Member& member) const;

 private:
  template <class Test>
  bool any_conflict(std::size_t a, std::size_t b, const Test& test) const;
  [[nodiscard]] std::optional<Role> role_in(const Group& group, const Statement& s) const;
  [[nodiscard]] bool has_room(const Group& group, std::size_t statement) const;
  [[nodiscard]] bool pays(const Group& group, std::size_t statement) const;
  [[nodiscard]] bool may_write_line(const Group& group, const Statement& s, const Touch& t) const;

  std::span<const Statement> statements_;
  std::span<const SmallVector<std::uint16_t, 4>> inlined_;
  const DeviceTraits& device_;
};

}  // namespace kiln::detail::fusion
