// Makes teams, and runs a step on each of their members.
#include <kiln/distributed/team.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

#include <kiln/core/error.hpp>

#include "distributed/team_state.hpp"

namespace kiln {
namespace detail {
namespace {

void check_weights(const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (std::isfinite(total) && total > 0 && *std::ranges::min_element(weights) >= 0) return;
  throw UsageError("A team's weights must be finite and not negative, and one must be positive.");
}

// A held call would fail only after the ranks had agreed that all went well.
void run_at_once(FunctionRef<void()> work) {
  const NotHolding at_once;
  queue_held_calls();
  work();
}

std::shared_ptr<const TeamState> local_team(const std::vector<Executor>& executors,
                                            std::vector<double> weights) {
  if (executors.empty()) throw UsageError("A team needs at least one executor or device.");
  if (weights.empty()) weights.assign(executors.size(), 1);
  if (weights.size() != executors.size()) {
    throw UsageError(fmt::format("A team needs one weight for each of its {} members, but got {}.",
                                 executors.size(), weights.size()));
  }
  check_weights(weights);
  return std::make_shared<TeamState>(TeamState{executors, std::move(weights), nullptr, nullptr});
}

}  // namespace

Team team_of_ranks(std::unique_ptr<const Communicator> others, FunctionRef<Executor()> make,
                   double weight) {
  const auto state = std::make_shared<TeamState>();
  state->agreements = std::make_unique<Agreements>(*others);
  state->agreements->agree_after([&] { state->executors.push_back(make()); });
  state->first = others->rank();
  state->weights.assign(others->size(), weight);
  others->all_gather(state->weights.data(), sizeof weight);
  check_weights(state->weights);
  state->others = std::move(others);
  return Team(state);
}

CallScope::CallScope(const Team& team, const char* name)
    : agreements_(team.detail_state().agreements.get()) {
  if (agreements_ != nullptr) agreements_->enter_call(name);
}

CallScope::~CallScope() {
  if (agreements_ != nullptr) agreements_->leave_call();
}

void CallScope::share_failure() const {
  if (agreements_ != nullptr) agreements_->share_failure(std::current_exception());
  std::rethrow_exception(std::current_exception());
}

bool spans_ranks(const Team& team) { return team.detail_state().others && team.size() > 1; }

void expect_same(const Team& team, std::uint64_t value) {
  if (const auto& agreements = team.detail_state().agreements) agreements->expect_same(value);
}

void agree_after(const Team& team, FunctionRef<void()> work) {
  const auto& agreements = team.detail_state().agreements;
  const auto at_once = [&] { run_at_once(work); };
  agreements ? agreements->agree_after(at_once) : at_once();
}

void require_one_value(const Team& team, std::uint64_t value, const char* what) {
  if (const auto& agreements = team.detail_state().agreements)
    agreements->require_one_value(value, what);
}

void queue_on_members(const Team& team, MemberStep step) {
  const TeamState& state = team.detail_state();
  agree_after(team, [&] {
    for (std::size_t member = state.first; member < state.end(); ++member) step(member);
  });
}

void wait_on_members(const Team& team, MemberStep step) {
  const TeamState& state = team.detail_state();
  if (state.executors.size() == 1 || calls_are_watched()) return queue_on_members(team, step);

  queue_held_calls();
  // Members that share a device gain nothing from running at once.
  std::vector<ocl::Device> distinct;
  for (const Executor& executor : state.executors) {
    if (std::ranges::count(distinct, executor.device()) == 0) distinct.push_back(executor.device());
  }
  const auto serve = [&](const ocl::Device& device) {
    for (std::size_t member = 0; member < state.executors.size(); ++member) {
      if (state.executors[member].device() == device) step(member);
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t k = 1; k < distinct.size(); ++k) {
    // With both policies, a share for which no thread can be started runs in `get`.
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, serve, distinct[k]));
  }
  serve(distinct.front());
  for (std::future<void>& helper : helpers) helper.get();
}

const Executor& executor_of(const Team& team, std::size_t member) {
  return team.local_executors()[member - team.rank()];
}

void share_entries(const Team& team, void* table, std::size_t entry_bytes) {
  if (const auto& others = team.detail_state().others) others->all_gather(table, entry_bytes);
}

void add_up(const Team& team, std::span<std::uint64_t> numbers) {
  if (const auto& others = team.detail_state().others) others->sum(numbers);
}

}  // namespace detail

Team::Team(const std::vector<Executor>& executors, const std::vector<double>& weights)
    : state_(detail::local_team(executors, weights)) {}

Team::Team(const std::vector<ocl::Device>& devices, const std::vector<double>& weights)
    : Team(std::vector<Executor>(devices.begin(), devices.end()), weights) {}

std::size_t Team::size() const { return state_->weights.size(); }
std::size_t Team::rank() const { return state_->first; }
std::span<const Executor> Team::local_executors() const { return state_->executors; }

void Team::run(detail::FunctionRef<void()> work) const {
  const auto at_once = [&] { detail::run_at_once(work); };
  state_->agreements ? state_->agreements->run_block(at_once) : at_once();
}

void Team::finish() const {
  const detail::CallScope scope(*this, "finish");
  detail::agree_after(*this, [&] { std::ranges::for_each(state_->executors, &Executor::finish); });
}

}  // namespace kiln
