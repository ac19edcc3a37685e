// The cache key of a generated program: all that its text depends on, and nothing else.
#pragma once

#include <cstddef>

#include "dsl/recording.hpp"
#include "engine/skeleton.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail {

using ProgramKey = SmallVector<std::byte, 4096>;

Alignment alignment_of(const Resource& resource);

/// Whether the general program may take the resource's first element to be on a 16-byte boundary.
bool is_pack_aligned(const Resource& resource, const DeviceTraits& device);

/// The tape goes in as it was recorded, so a hit costs no pass over the IR.
ProgramKey program_key(const Recording& recording, const Skeleton& skeleton,
                       const Executor& executor);

/// The same for all traces that differ only in their slots' values and their buffers. The recording
/// must have no handle among its resources.
Digest digest_of_code(const Recording& recording);

}  // namespace kiln::detail
