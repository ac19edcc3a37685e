// The plans of the folds by key that use a table.
#pragma once

#include <kiln/core/struct.hpp>

#include "algorithms/groups/counters.hpp"
#include "algorithms/tables/key_code.hpp"
#include "engine/call.hpp"

namespace kiln::detail {

/// What the kernels leave for the host.
struct GroupOutcome {
  std::uint32_t groups;
  std::uint32_t overflowed;
};
KILN_STRUCT(GroupOutcome, groups, overflowed);

/// The call's memory that holds it.
inline constexpr MemoryId group_outcome = {0};

/// The types that common.cl names.
struct GroupTypes {
  GroupTypes(const KeyCode& code, const Type& total_type);

  std::size_t key_bits;
  const Type& key;
  const Type& total;
  const Type& slot;
  const Type& row;
};

/// One way to fold some rows.
struct GroupMethod {
  enum class Form { private_tables, few_keys, atomic_table };

  Form form;
  std::size_t keys;     ///< How many it is made for. More may overflow.
  bool direct = false;  ///< Whether they are the indices below that, which never overflow.
  const Counters* counters = nullptr;  ///< What totals are kept as, if not as themselves.
};

/// The most keys that the form for few keys takes on a GPU. It may be zero.
std::size_t few_keys_for(const GroupTypes& types, const DeviceTraits& device);
/// Whether a table is a better way than a sort for `n` rows.
bool suits_table(const GroupMethod& method, std::size_t n, const GroupTypes& types,
                 const DeviceTraits& device);
/// The most groups that a call can emit.
std::size_t slots_of(const GroupMethod& method, const DeviceTraits& device);

/// Of one row or more. The hooks are `load`, `combine`, `rehash` and `emit`.
Call plan_groups(std::string_view name, const Trace& trace, std::size_t n,
                 const GroupMethod& method, const GroupTypes& types, const DeviceTraits& device,
                 CallSite site);

}  // namespace kiln::detail
