// The plan of a segmented reduction.
#pragma once

#include <kiln/algorithms/fold.hpp>
#include <kiln/core/struct.hpp>

#include "engine/call.hpp"

namespace kiln::detail {

/// What the kernels find out about an offset.
inline constexpr std::uint32_t bad_offset = 1;    ///< It is out of order or out of range.
inline constexpr std::uint32_t long_segment = 2;  ///< It ends a segment that holds a whole block.

/// The same of all offsets.
struct OffsetFindings {
  std::uint32_t any_bad;
  std::uint32_t any_long;
  std::int64_t bad;  ///< One such.
};
KILN_STRUCT(OffsetFindings, any_bad, any_long, bad);

/// Who reduces a segment.
struct SegmentShape {
  std::size_t group = 1;
  bool together = false;  ///< Whether each segment takes a group.
  std::size_t longest_alone = 0;
  std::size_t items = 0;  ///< If not zero, tiles have so many for each item: see gpu_balanced.cl.
  std::size_t rows = 1;   ///< See gpu_single_pass.cl.
  std::uint32_t block_bits = 0;
  std::size_t most_groups = 0;
  bool single_pass = false;  ///< Whether the program has that kernel.
};

/// A call with no steps yet, since the host chooses later ones by what earlier ones found. The
/// hooks are `offset` and those of `trace_fold`.
class SegmentCall : public Call {
 public:
  SegmentCall(const Trace& hooks, std::size_t n, std::size_t segments, const Type& accumulator,
              FoldOrder order, const DeviceTraits& device, CallSite site);

  /// Checks the offsets and, if none is bad, reduces all but the long segments. The result will
  /// hold the flags of all offsets, and is none if one launch cannot do that. No earlier call on
  /// the executor may have had the same `token`, which is not zero.
  MemoryId add_single_pass(std::uint64_t token);
  /// The result will hold `OffsetFindings`.
  MemoryId add_check();
  void add_reduction(bool any_long, bool only_long);

 private:
  void add_balanced_reduction();

  const DeviceTraits& device_;
  std::size_t n_;
  std::size_t segments_;
  std::size_t accumulator_bytes_;
  SegmentShape shape_;
};

}  // namespace kiln::detail
