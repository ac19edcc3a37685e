// Sorts held calls into groups, and finds what each group must leave in memory.
#include "algorithms/fusion/plan.hpp"

#include "algorithms/fusion/joining.hpp"

namespace kiln::detail::fusion {
namespace {

// How far a statement may move, in groups.
constexpr std::size_t look_back = 8;
constexpr std::size_t look_ahead = 2;
// Of the scalar arithmetic that each element of one statement repeats.
constexpr std::size_t most_inlined = 6;
constexpr double most_inlined_time = 60;

enum class Fate : std::uint8_t { dropped, inlined, grouped };

struct BufferUse {
  std::size_t begin = SIZE_MAX;
  std::size_t end = 0;
  std::size_t writers = 0;
  std::size_t last_writer = 0;
  std::size_t first_user = SIZE_MAX;
  const Touch* sample = nullptr;
  bool single = true;  // Whether all its uses are of the same one element.
};

class Planner {
 public:
  Planner(std::span<const Statement> statements, std::span<const BufferState> buffers,
          const DeviceTraits& device)
      : statements_(statements),
        buffers_(buffers),
        device_(device),
        fates_(statements.size(), Fate::dropped),
        inlined_(statements.size()),
        uses_(buffers.size()),
        joiner_(statements, inlined_, device) {}

  Plan run(std::vector<Group> room) && {
    groups_ = std::move(room);
    groups_.clear();
    drop_unseen();
    note_uses();
    groups_.reserve(statements_.size());
    for (std::size_t s = 0; s < statements_.size(); ++s) {
      if (fates_[s] == Fate::dropped) continue;
      gather_inlined(s);
      if (may_inline(s)) {
        fates_[s] = Fate::inlined;
      } else {
        put(s);
      }
    }
    for (std::size_t g = 0; g < groups_.size(); ++g) sink_from(g);
    std::erase_if(groups_, [](const Group& group) { return group.members.empty(); });
    for (Group& group : groups_) list_operands(group);
    std::vector<std::size_t> last_use = find_stores();
    for (Group& group : groups_) group.code = digest_of(group);
    return {std::move(groups_), std::move(last_use)};
  }

 private:
  [[nodiscard]] std::vector<bool> alive_buffers() const {
    std::vector<bool> alive(buffers_.size());
    for (std::size_t b = 0; b < alive.size(); ++b) alive[b] = buffers_[b].alive;
    return alive;
  }

  void drop_unseen() {
    std::vector<bool> seen = alive_buffers();
    for (std::size_t s = statements_.size(); s-- > 0;) {
      const auto& touches = statements_[s].touches;
      const auto is_seen = [&](const Touch& t) { return t.writes && seen[t.buffer]; };
      if (!statements_[s].weight.has_calls && std::ranges::none_of(touches, is_seen)) continue;
      fates_[s] = Fate::grouped;
      for (const Touch& t : touches) seen[t.buffer] = seen[t.buffer] || t.reads;
    }
  }

  void note_uses() {
    for (std::size_t s = 0; s < statements_.size(); ++s) {
      if (fates_[s] == Fate::dropped) continue;
      for (const Touch& touch : statements_[s].touches) {
        BufferUse& use = uses_[touch.buffer];
        if (use.sample == nullptr) use.sample = &touch;
        use.begin = std::min(use.begin, touch.begin());
        use.end = std::max(use.end, touch.end());
        use.first_user = std::min(use.first_user, s);
        use.single = use.single && touch.reach == Reach::only && touch.in_step(*use.sample);
        use.writers += touch.writes ? 1 : 0;
        if (touch.writes) use.last_writer = s;
      }
    }
  }

  void gather_inlined(std::size_t s) {
    auto& list = inlined_[s];
    for (const Touch& touch : statements_[s].touches) {
      const BufferUse& use = uses_[touch.buffer];
      if (use.writers == 0 || fates_[use.last_writer] != Fate::inlined) continue;
      list.insert(list.end(), inlined_[use.last_writer].begin(), inlined_[use.last_writer].end());
      list.push_back(static_cast<std::uint16_t>(use.last_writer));
    }
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }

  [[nodiscard]] bool may_inline(std::size_t s) const {
    const Statement& statement = statements_[s];
    if (!statement.is_scalar() || inlined_[s].size() >= most_inlined) return false;
    Weight weight = statement.weight;
    for (const std::size_t other : inlined_[s]) weight += statements_[other].weight;
    const auto is_steady = [&](const Touch& t) {
      const BufferUse& use = uses_[t.buffer];
      if (!t.writes) return use.writers == 0 || use.last_writer < s;
      return !buffers_[t.buffer].alive && t.whole && !t.reads && use.single && use.writers == 1 &&
             use.first_user == s;
    };
    return weight.time <= most_inlined_time && weight.widens && !weight.has_calls &&
           std::ranges::all_of(statement.touches, is_steady);
  }

  // Of the groups that it can reach and join, it takes the one with which it shares most.
  void put(std::size_t s) {
    Group* best = nullptr;
    Member place = {static_cast<std::uint16_t>(s)};
    std::size_t most_shared = 0;
    for (std::size_t back = 1; back <= std::min(look_back, groups_.size()); ++back) {
      Group& group = groups_[groups_.size() - back];
      if (const std::optional<Member> member = joiner_.place(group, s)) {
        const std::size_t shared = joiner_.shared_bytes(group, s);
        if (best == nullptr || shared > most_shared) {
          best = &group;
          place = *member;
          most_shared = shared;
        }
      }
      if (joiner_.conflict(group, s)) break;
    }
    joiner_.add(best != nullptr ? *best : groups_.emplace_back(), place);
  }

  // The group of `members` in this order, if each can join those before it.
  [[nodiscard]] std::optional<Group> regroup(std::span<const Member> members) const {
    Group group;
    for (const Member& old : members) {
      const std::optional<Member> member =
          group.members.empty() ? Member{old.statement} : joiner_.place(group, old.statement);
      if (!member) return std::nullopt;
      joiner_.add(group, *member);
    }
    return group;
  }

  // A statement that nothing waits for moves on to a group with which it shares more.
  void sink_from(std::size_t g) {
    if (is_small(groups_[g].shape.volume(), groups_[g].weight, device_)) return;
    for (std::size_t k = groups_[g].members.size(); k-- > 0;) {
      const std::size_t s = groups_[g].members[k].statement;
      const auto& members = groups_[g].members;
      const bool awaited =
          std::any_of(members.begin() + k + 1, members.end(),
                      [&](const Member& m) { return joiner_.conflict(s, m.statement); });
      if (awaited || statements_[s].folds() || members[k].role != Role::element) continue;
      for (std::size_t h = g + 1; h <= g + look_ahead && h < groups_.size(); ++h) {
        if (try_to_move(groups_[g], k, groups_[h]) || joiner_.conflict(groups_[h], s)) break;
      }
    }
  }

  bool try_to_move(Group& from, std::size_t k, Group& to) const {
    const Member moved = from.members[k];
    if (joiner_.shared_bytes(to, moved.statement) <= joiner_.shared_bytes(from, moved.statement))
      return false;
    auto left = from.members;
    auto joined = to.members;
    left.erase(left.begin() + static_cast<std::ptrdiff_t>(k));
    joined.insert(std::ranges::upper_bound(joined, moved.statement, {}, &Member::statement), moved);
    std::optional<Group> smaller = regroup({left.data(), left.size()});
    std::optional<Group> larger = regroup({joined.data(), joined.size()});
    if (!smaller || !larger) return false;
    from = std::move(*smaller);
    to = std::move(*larger);
    return true;
  }

  void list_operands(Group& group) const {
    for (std::size_t k = group.members.size(); k-- > 0;) {
      for (const std::uint16_t s : inlined_[group.members[k].statement]) {
        if (std::ranges::count(group.members, s, &Member::statement) == 0)
          group.members.push_back({s, Role::inlined});
      }
    }
    std::ranges::sort(group.members, {}, &Member::statement);
    for (const Member& member : group.members) {
      const std::size_t known = group.operands.size();
      for (const Touch& touch : statements_[member.statement].touches) {
        const std::size_t k = group.operand_of(touch);
        const Reach reach = group.reach_of(member.role, touch);
        if (k == group.operands.size()) group.operands.push_back({touch, reach, false, true});
        Operand& operand = group.operands[k];
        operand.count = std::max(operand.count, touch.count);
        if (reach != operand.reach) operand.reach = Reach::any;
        operand.written = operand.written || touch.writes;
        if (k >= known && (touch.reads || !touch.whole)) operand.defined = false;
        operand.in_memory = operand.in_memory || !operand.defined || (touch.writes && !touch.whole);
        if (touch.resource == Touch::result) operand.posted = buffers_[touch.buffer].alive;
      }
    }
  }

  // A buffer that is alive keeps every store, so that it is whole if a later kernel fails.
  std::vector<std::size_t> find_stores() {
    std::vector<std::size_t> last_use(buffers_.size());
    std::vector<bool> needed = alive_buffers();
    for (std::size_t g = groups_.size(); g-- > 0;) {
      Group& group = groups_[g];
      for (Operand& operand : group.operands) {
        operand.stored = operand.written && needed[operand.buffer];
        operand.in_memory = operand.in_memory || operand.stored;
        last_use[operand.buffer] = std::max(last_use[operand.buffer], g + 1);
      }
      for (const Operand& operand : group.operands) {
        const BufferUse& use = uses_[operand.buffer];
        const std::size_t reached = operand.reach == Reach::element ? group.shape.volume()
                                    : operand.reach == Reach::line  ? group.shape.lines()
                                                                    : 1;
        if (operand.defined && !buffers_[operand.buffer].alive && operand.begin() == use.begin &&
            operand.begin() + reached * operand.type->size >= use.end) {
          needed[operand.buffer] = false;
        }
      }
      for (const Operand& operand : group.operands) {
        if (!operand.defined) needed[operand.buffer] = true;
      }
    }
    return last_use;
  }

  [[nodiscard]] Digest digest_of(const Group& group) const {
    SmallVector<std::uint64_t, 128> words = {group.shape.outers == 1};
    const auto add = [&](auto... parts) {
      std::uint64_t word = 0;
      ((word = word << 8 | static_cast<std::uint8_t>(parts)), ...);
      words.push_back(word);
    };
    for (const Member& member : group.members) {
      const Statement& s = statements_[member.statement];
      words.insert(words.end(), {s.code.high, s.code.low});
      add(s.work, s.commutative, member.role, member.time, same_extents(s.shape, group.shape),
          s.shape.outers == 1);
      for (const Touch& touch : s.touches) {
        const std::size_t operand = group.operand_of(touch);
        add(operand >> 8, operand, touch.reach);
      }
    }
    for (const Operand& operand : group.operands) add(operand.stored, operand.posted);
    return digest_of_bytes(words.data(), words.size() * sizeof words[0]);
  }

  std::span<const Statement> statements_;
  std::span<const BufferState> buffers_;
  const DeviceTraits& device_;
  std::vector<Fate> fates_;
  std::vector<SmallVector<std::uint16_t, 4>> inlined_;
  std::vector<BufferUse> uses_;
  Joiner joiner_;
  std::vector<Group> groups_;
};

}  // namespace

std::size_t Group::operand_of(const Touch& touch) const {
  return std::ranges::find_if(operands, [&](const Operand& o) { return o.in_step(touch); }) -
         operands.begin();
}

std::size_t Group::passes() const {
  return std::ranges::max(members, {}, &Member::time).time / 2 + 1;
}

Plan plan_groups(std::span<const Statement> statements, std::span<const BufferState> buffers,
                 const DeviceTraits& device, Plan old) {
  return Planner(statements, buffers, device).run(std::move(old.groups));
}

}  // namespace kiln::detail::fusion
