// A team from the inside.
#pragma once

#include <memory>
#include <vector>

#include <kiln/distributed/team.hpp>

#include "distributed/agreements.hpp"
#include "distributed/communicator.hpp"

namespace kiln::detail {

/// Either all members are in this process, or each rank has one.
struct TeamState {
  std::vector<Executor> executors;             ///< Of the members in this process.
  std::vector<double> weights;                 ///< Of all members.
  std::unique_ptr<const Communicator> others;  ///< Null without MPI.
  std::unique_ptr<Agreements> agreements;      ///< Null without MPI.
  std::size_t first = 0;                       ///< The first member in this process.

  [[nodiscard]] std::size_t end() const { return first + executors.size(); }
  [[nodiscard]] bool is_local(std::size_t member) const {
    return member >= first && member < end();
  }
};

/// Collective: a team with one member in each rank of `others`, on the executor that `make` gives.
Team team_of_ranks(std::unique_ptr<const Communicator> others, FunctionRef<Executor()> make,
                   double weight);

/// Collective: throws a `UsageError` that names `what` unless all ranks give the same value.
void require_one_value(const Team& team, std::uint64_t value, const char* what);

}  // namespace kiln::detail
