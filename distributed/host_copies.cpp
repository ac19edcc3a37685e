// Scatters a host range over a team's members, and gathers one from them.
#include <fmt/core.h>

#include <kiln/core/error.hpp>
#include <kiln/distributed/partition.hpp>

#include "distributed/team_state.hpp"

namespace kiln::detail {
namespace {

using MessageList = std::vector<Communicator::Message>;

// The bytes of `member` within a host range of all the elements.
Communicator::Message piece_of(const void* host, const Partition& partition, std::size_t member,
                               const Type& type) {
  return {member, static_cast<const std::byte*>(host) + partition.offset(member) * type.size,
          partition.count(member) * type.size};
}

// One message for each rank but this one, with that rank's bytes.
MessageList pieces_of_others(const void* host, const Partition& partition, const Type& type) {
  MessageList messages;
  for (std::size_t member = 0; member < partition.team().size(); ++member) {
    if (member == partition.team().rank()) continue;
    messages.push_back(piece_of(host, partition, member, type));
  }
  return messages;
}

void expect_same_root(const Team& team, std::optional<Root> root) {
  expect_same(team, root ? root->rank + 1 : 0);
}

}  // namespace

bool holds_host_range(const Team& team, std::optional<Root> root) {
  if (!root) return true;
  const std::size_t ranks = team.detail_state().others ? team.size() : 1;
  if (root->rank < ranks) return root->rank == team.rank();
  throw UsageError(
      fmt::format("The root is rank {}, but the team's last rank is {}.", root->rank, ranks - 1));
}

std::size_t size_of_host_range(const Team& team, std::optional<Root> root,
                               FunctionRef<std::size_t()> size) {
  const CallScope scope(team, "a new range from the host");
  expect_same_root(team, root);
  std::uint64_t given = 0;
  agree_after(team, [&] { given = holds_host_range(team, root) ? size() : 0; });
  if (root) add_up(team, {&given, 1});
  return given;
}

void scatter_parts(const void* host, std::optional<Root> root, const Partition& to,
                   PartSpans target, CallSite site) {
  const auto& others = to.team().detail_state().others;
  expect_same_root(to.team(), root);
  const bool by_messages = root && others;
  std::shared_ptr<void> mapping;
  MessageList sends, receives;
  wait_on_members(to.team(), [&](std::size_t member) {
    const Span part = target(member);
    if (holds_host_range(to.team(), root)) {
      write_span(part, piece_of(host, to, member, *part.type).data, site);
      if (by_messages) sends = pieces_of_others(host, to, *part.type);
    } else {
      mapping = map_span(part, host_write_only, site);
      receives.push_back({root->rank, mapping.get(), part.bytes()});
    }
  });
  if (by_messages) others->exchange(sends, receives);
}

void gather_parts(const Partition& from, PartSpans source, void* host, std::optional<Root> root,
                  CallSite site) {
  const auto& others = from.team().detail_state().others;
  expect_same_root(from.team(), root);
  std::shared_ptr<void> mapping;
  MessageList sends, receives;
  wait_on_members(from.team(), [&](std::size_t member) {
    const Span part = source(member);
    if (!holds_host_range(from.team(), root)) {
      mapping = map_span(part, host_read_only, site);
      return sends.push_back({root->rank, mapping.get(), part.bytes()});
    }
    auto* const own = static_cast<std::byte*>(host) + from.offset(member) * part.type->size;
    read_span(part, own, site);
    if (!others) return;
    receives = pieces_of_others(host, from, *part.type);
    if (root) return;
    for (const auto& other : receives) sends.push_back({other.peer, own, part.bytes()});
  });
  if (others) others->exchange(sends, receives);
}

}  // namespace kiln::detail
