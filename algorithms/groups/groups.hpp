// A fold by key, with its types erased.
#pragma once

#include "algorithms/tables/key_code.hpp"
#include "algorithms/tables/rows.hpp"

namespace kiln::detail {

/// Where the groups go.
struct GroupSink {
  /// Comes before each try, with the most groups that it can give.
  FunctionRef<void(std::size_t most)> make_room;
  /// In a trace. Positions are counted from zero, and only a try that succeeds has any.
  FunctionRef<void(const IndexValue& position, Leaves key, Leaves total)> emit;
};

struct GroupJob {
  const Executor& executor;
  const Rows& rows;  ///< At least one, with values of the type of `combine`.
  const AnyFunction& combine;
  GroupSink sink;
  CallSite site;
};

/// Both return the number of groups. The first may return zero instead if the keys are indices.
std::size_t fold_groups(const GroupJob& job);
/// For any operator and any keys.
std::size_t fold_groups_by_sorting(const GroupJob& job);

}  // namespace kiln::detail
