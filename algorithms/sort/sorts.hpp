// Plans a sort, and holds what its methods share.
#pragma once

#include <cstdint>

#include <kiln/algorithms/sort.hpp>

#include "engine/call.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {

/// What a planner needs to know of a sort.
struct SortJob {
  Span keys;
  Span values = {};  ///< Without a type if there are none.
  /// What the hook `radix_key(key)` returns. If null, the hook is `less(key, key)`.
  const Type* bits = nullptr;
  /// Whether the keys are scalars without values, and there is a hook `ties_with_other(key)`.
  bool plain = false;
  /// Whether the keys are floats that are compared as themselves, and which way.
  bool floats = false;
  bool descending = false;
  CallSite site = CallSite::unknown();
};

/// Calls `change` on the elements of `range`: on a copy, if they lie apart.
void change_side_by_side(const AnyRange& range, CallSite site,
                         FunctionRef<void(const Span&)> change);

/// The same for keys and their values. If `values` is null, `change` gets a span without a type.
void change_pairs(const char* algorithm, const AnyRange& keys, const AnyRange* values,
                  CallSite site, FunctionRef<void(const Span& keys, const Span& values)> change);

/// Records the hooks of a sort, and lists its arrays. Throws if those overlap.
SortJob trace_sort(Trace& trace, const Span& keys, const Span& values, const AnyOrder& order,
                   CallSite site);

/// The sizes of a key and of its value, which is zero if there is none.
struct PairBytes {
  std::size_t key;
  std::size_t value = 0;
};

inline PairBytes pair_bytes(const SortJob& job) {
  return {job.keys.type->size, job.values.type != nullptr ? job.values.type->size : 0};
}

/// What one pass over all keys and values reads and writes.
inline std::size_t pass_bytes(const SortJob& job) {
  return 2 * job.keys.count * (pair_bytes(job).key + pair_bytes(job).value);
}

/// The kernels' type `Item`: that of the values, or of the keys if there are none.
inline const Type* item_type(const SortJob& job) {
  return job.values.type != nullptr ? job.values.type : job.keys.type;
}

/// A GPU's tiles for keys and values of these sizes.
const TuningTable::Sorts::Tiles& tiles_for(const TuningTable::Sorts& tuning, PairBytes pair);

/// A job's arrays among the memories of its call, and a spare of each.
class SortArrays {
 public:
  SortArrays(Call& call, const SortJob& job, bool with_spares);

  /// Adds a launch of a kernel whose first parameters are common.cl's ARRAY_PARAMS.
  template <class... Own>
  Step& launch(std::string_view kernel, std::size_t groups, std::size_t group_size,
               const Own&... own) {
    return call_.launch(kernel, groups, group_size, keys_, job_.keys.first, spare_keys_, values_,
                        job_.values.first, spare_values_, job_.keys.count, own...);
  }
  /// Adds the steps that copy the spares over the job's arrays.
  void copy_from_spares();

  [[nodiscard]] MemoryId keys() const { return keys_; }

 private:
  Call& call_;
  const SortJob& job_;
  MemoryId keys_, values_, spare_keys_, spare_values_;
};

/// Fewer keys are sorted sooner by merging, which takes fewer launches.
std::size_t least_radix_keys(const DeviceTraits& device, PairBytes pair);

/// Sorts two or more keys, by the method that suits them. `tokens` is from `fresh_merge_tokens`.
Call plan_sort(const Trace& trace, const SortJob& job, const DeviceTraits& device,
               std::uint64_t tokens);

}  // namespace kiln::detail
