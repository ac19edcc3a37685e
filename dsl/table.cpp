// A host's table, as a run of slots.
#include <kiln/dsl/table.hpp>

#include <fmt/core.h>

#include <cstring>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_table_scalars = 1 << 16;

// Calls `visit(leaf, bits)` on the scalars in the order of their slots, while that returns true.
template <class F>
bool all_scalars(const Type& type, const std::byte* entries, std::size_t count, const F& visit) {
  for (const Leaf& leaf : type.leaves) {
    for (std::size_t k = 0; k < count; ++k) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, entries + k * type.size + leaf.offset, size_of(leaf.kind));
      if (!visit(leaf, bits)) return false;
    }
  }
  return true;
}

// Equal tables share their slots, so that each path and each use finds the same ones.
std::size_t first_slot_of(Recording& r, const Type& type, const std::byte* entries,
                          std::size_t count) {
  for (const HostTable& known : r.host_tables) {
    std::size_t slot = known.first_slot;
    const auto same = [&](const Leaf&, std::uint64_t bits) { return r.slots[slot++].bits == bits; };
    if (known.type == &type && known.count == count && all_scalars(type, entries, count, same))
      return known.first_slot;
  }
  r.host_tables.push_back({&type, count, r.slots.size()});
  all_scalars(type, entries, count, [&](const Leaf& leaf, std::uint64_t bits) {
    r.slots.push_back({bits, nullptr, leaf.kind, false});
    return true;
  });
  return r.host_tables.back().first_slot;
}

}  // namespace

void read_table(const Type& type, const void* entries, std::size_t count, const Term& index,
                CallSite site, std::span<Term> leaves) {
  const auto* const bytes = static_cast<const std::byte*>(entries);
  if (index.node == 0) {
    return read_leaves(leaves, type, bytes + host_index(index, count) * type.size);
  }
  Recording& r = recording_for("A traced index");
  if (count == 0 || count > max_table_scalars / leaves.size()) {
    r.fail(fmt::format(
        "A kiln::table holds from 1 to {} scalars, not {} entries of {}. Put a larger one in a "
        "kiln::Buffer.",
        max_table_scalars, count, leaves.size()));
  }
  const std::size_t first = first_slot_of(r, type, bytes, count);
  const Id position = r.operand(index, Kind::i64);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    const Kind kind = type.leaves[k].kind;
    const Id slot = r.record({.op = Op::slot, .kind = kind, .imm = first + k * count});
    leaves[k] = r.value({Op::table, kind, site_number(r, site), {position, slot}, count});
  }
}

}  // namespace kiln::detail
