// Team: the executors that share the work on distributed ranges.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <kiln/core/function_ref.hpp>
#include <kiln/engine/holding.hpp>
#include <kiln/exec/executor.hpp>

namespace kiln {

namespace detail {
class Agreements;
struct TeamState;
}  // namespace detail

/// The members are the executors of one process, or one executor in each rank of an MPI
/// communicator: see <kiln/mpi.hpp>. Copies are the same team.
///
/// A *collective* call must be made by all ranks, in one order and with the same sizes and values.
/// It gives the same result or throws the same error in each. Ranks that make different calls all
/// get a `UsageError`.
class Team {
 public:
  /// A member's share of the elements is in proportion to its weight. Without weights, the shares
  /// are equal.
  explicit Team(const std::vector<Executor>& executors, const std::vector<double>& weights = {});
  /// The same, with a new executor for each device.
  explicit Team(const std::vector<ocl::Device>& devices, const std::vector<double>& weights = {});
  // There is no move, so that no team is ever empty.
  Team(const Team&) = default;
  Team& operator=(const Team&) = default;

  /// The number of members, in all ranks together.
  [[nodiscard]] std::size_t size() const;
  /// This process's MPI rank, which is also the number of its member. Zero without MPI.
  [[nodiscard]] std::size_t rank() const;
  /// The executors of the members in this process.
  [[nodiscard]] std::span<const Executor> local_executors() const;

  /// Collective: calls `work`, and throws in every rank if it threw in any. `work` may make
  /// collective calls on this team: once a rank has left it by an exception, they throw in all the
  /// others.
  template <std::invocable F>
  void collectively(F&& work) const {
    run([&] { work(); });
  }

  /// Collective: waits for the queued work of all members. Never needed for a right result.
  void finish() const;

  friend bool operator==(const Team&, const Team&) = default;

  /// Not public: the entries for Kiln's own compiled code.
  [[nodiscard]] const detail::TeamState& detail_state() const { return *state_; }
  explicit Team(std::shared_ptr<const detail::TeamState> state) : state_(std::move(state)) {}

 private:
  void run(detail::FunctionRef<void()> work) const;

  std::shared_ptr<const detail::TeamState> state_;
};

/// Names the one rank whose host range a call reads or writes.
struct Root {
  std::size_t rank = 0;
};

namespace detail {

/// While it lasts, the team is in the collective call `name`, unless it already is in another.
class CallScope {
 public:
  CallScope(const Team& team, const char* name);
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope();

  /// In a handler: throws its exception, in all ranks.
  [[noreturn]] void share_failure() const;

 private:
  NotHolding at_once_;
  Agreements* agreements_;  ///< Null without MPI.
};

/// Runs `body` as the collective call `name`. It sends nothing by itself: the ranks compare their
/// calls at each agreement within it, and learn there of an exception that was thrown before. So
/// users' code must not run after the last one.
template <class F>
auto collective_call(const Team& team, const char* name, const F& body) {
  const CallScope scope(team, name);
  try {
    return body();
  } catch (...) {
    scope.share_failure();
  }
}

/// Whether the team's members are in several processes, whose calls have to be compared.
bool spans_ranks(const Team& team);
/// Adds to what the ranks compare of the call that they are in.
void expect_same(const Team& team, std::uint64_t value);
/// Collective: calls `work`, and then makes an agreement.
void agree_after(const Team& team, FunctionRef<void()> work);

using MemberStep = FunctionRef<void(std::size_t member)>;

/// Collective: calls `step`, which only queues work, for each member in this process.
void queue_on_members(const Team& team, MemberStep step);
/// The same for a step that waits for its device, so that each device gets a thread.
void wait_on_members(const Team& team, MemberStep step);

/// The executor of a member in this process.
const Executor& executor_of(const Team& team, std::size_t member);

/// Collective: completes `table`, in which each process has filled the entries of its own members.
void share_entries(const Team& team, void* table, std::size_t entry_bytes);
/// Collective: replaces each number by its sum over the processes.
void add_up(const Team& team, std::span<std::uint64_t> numbers);

/// Collective: `compute(member)` of all members.
template <class T, class F>
std::unique_ptr<T[]> from_each_member(const Team& team, const F& compute) {
  auto table = std::make_unique<T[]>(team.size());
  wait_on_members(team, [&](std::size_t member) { table[member] = compute(member); });
  share_entries(team, table.get(), sizeof(T));
  return table;
}

}  // namespace detail
}  // namespace kiln
