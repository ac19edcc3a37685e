// The form that element-wise work on a shape takes on a GPU, once its sizes are known.
#pragma once

#include "engine/skeleton.hpp"

namespace kiln::detail {

/// Turns the skeleton of gpu.cl into that of gpu_blocks.cl, if that is faster. It then has the
/// constant GROUPS. The program's first two hooks are `load_inner` and `store`.
bool use_blocks(Skeleton& skeleton, LoweredProgram& program, const DeviceTraits& device);

}  // namespace kiln::detail
