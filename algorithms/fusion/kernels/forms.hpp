// The forms that run groups. Each has hooks to splice once, and a call to plan each time.
#pragma once

#include <optional>

#include "algorithms/fusion/kernels/fused.hpp"

namespace kiln::detail::fusion {

/// The ways in which the same groups can be spliced.
enum class Version : std::uint8_t {
  flat,           ///< Hooks of an index, from which they work out any coordinates.
  walking,        ///< Hooks of a place, for tiles or blocks.
  kept_rows,      ///< A GPU keeps a line in registers.
  streamed_rows,  ///< Each pass takes a line from memory, or rather the cache.
  steps,
};

void splice_map(Fused& fused, const Group& group, const Held& held, Version version);
/// Nothing if the shape does not suit that version.
std::optional<Call> plan_map(const Fused& fused, const Group& group, const Held& held,
                             Version version, CallSite site);

Version fold_version(const Group& group, const DeviceTraits& device);
void splice_fold(Fused& fused, const Group& group, const Held& held, Version version);
Call plan_fold(const Fused& fused, const Group& group, const Held& held, Version version,
               CallSite site);
/// Tells the results that a submitted fold has posted where to find themselves.
void share_message(const Fused& fused, const Group& group, const Held& held, const Call& call);

void splice_rows(Fused& fused, const Group& group, const Held& held, Version version);
std::optional<Call> plan_rows(const Fused& fused, const Group& group, const Held& held,
                              Version version, CallSite site);

/// One group of each code among `steps`, in an order that depends on their codes alone.
SmallVector<const Group*, most_stages> stages_of(std::span<const Group> steps);
void splice_steps(Fused& fused, std::span<const Group* const> stages, const Held& held);
/// The call refers to `table`.
Call plan_steps(const Fused& fused, std::span<const Group* const> stages, const Plan& plan,
                const Run& run, const Held& held, std::vector<std::uint64_t>& table, CallSite site);

}  // namespace kiln::detail::fusion
