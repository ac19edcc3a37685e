// Moves elements between members: by device copies within a process, and by messages between ranks.
#include "distributed/moves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>

#include <kiln/core/error.hpp>

#include "distributed/team_state.hpp"

namespace kiln::detail {
namespace {

/// One plan, with the memory that it reads and writes in this process.
class Mover {
 public:
  Mover(const Team& team, std::span<const Move> plan, CallSite site)
      : state_(team.detail_state()), plan_(plan), site_(site) {}

  /// Comes first for each member, in order.
  void add_member(std::size_t member, PartSpans source_of, PartSpans target_of) {
    Span source = source_of(member);
    Span target = target_of(member);
    if (source.count != 0 && source.storage == target.storage) {
      Span copy = allocate_span(executor_of(source), *source.type, source.count);
      copy_span(source, copy, site_);
      source = std::move(copy);
    }
    sources_.push_back(std::move(source));
    targets_.push_back(std::move(target));
  }

  /// Does the moves to `member` that stay in this process.
  void copy_to(std::size_t member) const {
    for (const Move& move : plan_) {
      if (move.to == member && state_.is_local(move.from))
        copy_span(read(move), written(move), site_);
    }
  }

  /// Makes messages of the other moves, straight from and to device memory.
  void map_messages() {
    map_side(true, sources_.front(), sends_);
    map_side(false, targets_.front(), receives_);
  }

  /// Makes messages of them in host memory, which leaves the device free to work.
  void stage_messages() {
    for (const Move& move : plan_) {
      if (move.from == move.to) continue;
      const bool sent = move.from == state_.first;
      const Span elements = sent ? read(move) : written(move);
      const std::shared_ptr<std::byte[]> bytes(new std::byte[elements.bytes()]);
      host_memory_.push_back(bytes);
      if (sent) read_span(elements, bytes.get(), site_);
      (sent ? sends_ : receives_)
          .push_back({sent ? move.to : move.from, bytes.get(), elements.bytes()});
    }
  }

  void write_staged() const {
    auto message = receives_.begin();
    for (const Move& move : plan_) {
      if (move.from != state_.first) write_span(written(move), message++->data, site_);
    }
  }

  void exchange() const { state_.others->exchange(sends_, receives_); }

 private:
  using Messages = std::vector<Communicator::Message>;

  [[nodiscard]] Span read(const Move& move) const {
    return subspan(sources_[move.from - state_.first], move.from_index, move.count);
  }
  [[nodiscard]] Span written(const Move& move) const {
    return subspan(targets_[move.to - state_.first], move.to_index, move.count);
  }

  // One mapping covers all the moves in a direction, since each costs a wait for the device.
  void map_side(bool sending, const Span& elements, Messages& messages) {
    const auto peer = sending ? &Move::to : &Move::from;
    const auto index = sending ? &Move::from_index : &Move::to_index;
    std::size_t begin = elements.count, end = 0;
    for (const Move& move : plan_) {
      if (move.*peer == state_.first) continue;
      begin = std::min(begin, move.*index);
      end = std::max(end, move.*index + move.count);
    }
    if (begin >= end) return;
    host_memory_.push_back(map_span(subspan(elements, begin, end - begin),
                                    sending ? host_read_only : host_write_only, site_));
    const auto* const base = static_cast<std::byte*>(host_memory_.back().get());
    const std::size_t size = elements.type->size;
    for (const Move& move : plan_) {
      if (move.*peer == state_.first) continue;
      messages.push_back({move.*peer, base + (move.*index - begin) * size, move.count * size});
    }
  }

  const TeamState& state_;
  const std::span<const Move> plan_;
  const CallSite site_;
  std::vector<Span> sources_;
  std::vector<Span> targets_;
  std::vector<std::shared_ptr<void>> host_memory_;
  Messages sends_;
  Messages receives_;
};

}  // namespace

void plan_fetch(std::vector<Move>& plan, const Partition& from, std::size_t first,
                std::size_t count, std::size_t to, std::size_t to_index) {
  const TeamState& state = from.team().detail_state();
  const boost::counting_iterator<std::size_t> members(0), end(from.team().size());
  const auto lies_before = [&](std::size_t member) { return from.offset(member + 1) <= first; };
  for (std::size_t member = *std::partition_point(members, end, lies_before); count != 0;
       ++member) {
    const std::size_t piece = std::min(count, from.offset(member + 1) - first);
    if (piece != 0 && (state.is_local(member) || state.is_local(to))) {
      plan.push_back({member, first - from.offset(member), to, to_index, piece});
    }
    first += piece;
    to_index += piece;
    count -= piece;
  }
}

std::vector<Move> plan_all_to_all(const Team& whole, const Cuts& cuts) {
  const TeamState& team = whole.detail_state();
  const std::size_t members = team.weights.size();
  const auto piece = [&](std::size_t from, std::size_t to) {
    const std::vector<std::size_t>& own = cuts[from - team.first];
    return Move{from, own[to], to, 0, own[to + 1] - own[to]};
  };
  std::vector<Move> plan;
  std::vector<std::uint64_t> arriving(members);
  if (team.others) {
    for (std::size_t to = 0; to < members; ++to) {
      arriving[to] = piece(team.first, to).count;
      if (to != team.first) plan.push_back(piece(team.first, to));
    }
    team.others->all_to_all(arriving);
  }
  for (std::size_t to = team.first; to < team.end(); ++to) {
    for (std::size_t from = 0, filled = 0; from < members; ++from) {
      plan.push_back(team.is_local(from)
                         ? piece(from, to)
                         : Move{from, 0, to, 0, static_cast<std::size_t>(arriving[from])});
      plan.back().to_index = filled;
      filled += plan.back().count;
    }
  }
  std::erase_if(plan, [](const Move& move) { return move.count == 0; });
  return plan;
}

void run_moves(const Team& team, std::span<const Move> plan, PartSpans source, PartSpans target,
               CallSite site) {
  const bool has_ranks = team.detail_state().others != nullptr;
  Mover mover(team, plan, site);
  queue_on_members(team, [&](std::size_t m) { mover.add_member(m, source, target); });
  wait_on_members(team, [&](std::size_t member) {
    mover.copy_to(member);
    if (has_ranks) mover.map_messages();
  });
  if (has_ranks) mover.exchange();
}

void run_moves_beside(const Team& team, std::span<const Move> plan, PartSpans source,
                      PartSpans target, MemberStep meanwhile, MemberStep afterwards,
                      CallSite site) {
  const TeamState& state = team.detail_state();
  Mover mover(team, plan, site);
  agree_after(team, [&] {
    const auto each = [&](const auto& step) {
      for (std::size_t member = state.first; member < state.end(); ++member) step(member);
    };
    each([&](std::size_t member) { mover.add_member(member, source, target); });
    if (state.others) mover.stage_messages();
    each([&](std::size_t member) { mover.copy_to(member); });
    each(meanwhile);
  });
  if (state.others) mover.exchange();
  queue_on_members(team, [&](std::size_t member) {
    if (state.others) mover.write_staged();
    afterwards(member);
  });
}

void redistribute(const char* what, const Partition& from, PartSpans source, const Partition& to,
                  PartSpans target, CallSite site) {
  Partition(from.team()).require_same(what, Partition(to.team()));
  if (from.size() > to.size()) {
    throw UsageError(fmt::format("{} gives {} elements, but the output holds only {}.", what,
                                 from.size(), to.size()));
  }
  const Partition filled = to.slice(0, from.size());
  std::vector<Move> plan;
  for (std::size_t member = 0; member < to.team().size(); ++member) {
    plan_fetch(plan, from, filled.offset(member), filled.count(member), member, 0);
  }
  run_moves(to.team(), plan, source, target, site);
}

}  // namespace kiln::detail
