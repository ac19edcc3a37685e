// All of Kiln. <kiln/ocl.hpp> adds the whole OpenCL wrapper.
#pragma once

#if __cplusplus < 202002L
#error "Kiln needs C++20. Compile with -std=c++20, or link the CMake target kiln::kiln."
#endif

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/axis.hpp>
#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/by_key.hpp>
#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/compare.hpp>
#include <kiln/algorithms/extrema.hpp>
#include <kiln/algorithms/find.hpp>
#include <kiln/algorithms/fuse.hpp>
#include <kiln/algorithms/generate.hpp>
#include <kiln/algorithms/gradient.hpp>
#include <kiln/algorithms/histogram.hpp>
#include <kiln/algorithms/matmul.hpp>
#include <kiln/algorithms/merge.hpp>
#include <kiln/algorithms/mistakes.hpp>
#include <kiln/algorithms/rearrange.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/scan.hpp>
#include <kiln/algorithms/segmented_reduce.hpp>
#include <kiln/algorithms/selection.hpp>
#include <kiln/algorithms/set_operations.hpp>
#include <kiln/algorithms/shuffle.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/core/error.hpp>
#include <kiln/core/struct.hpp>
#include <kiln/distributed.hpp>
#include <kiln/dsl/array.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/classes.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/grad.hpp>
#include <kiln/dsl/print.hpp>
#include <kiln/dsl/random.hpp>
#include <kiln/dsl/range.hpp>
#include <kiln/dsl/table.hpp>
#include <kiln/engine/source_of.hpp>
#include <kiln/exec/executor.hpp>
#include <kiln/exec/profile.hpp>
#include <kiln/kernels/compile.hpp>
#include <kiln/kernels/hooks.hpp>
#include <kiln/kernels/image.hpp>
#include <kiln/kernels/launch.hpp>
#include <kiln/kernels/module.hpp>
#include <kiln/ranges/containers/buffer.hpp>
#include <kiln/ranges/containers/mirror.hpp>
#include <kiln/ranges/containers/svm_vector.hpp>
#include <kiln/ranges/expressions/math.hpp>
#include <kiln/ranges/shapes/broadcast.hpp>
#include <kiln/ranges/shapes/reshape.hpp>
#include <kiln/ranges/shapes/stencil.hpp>
#include <kiln/ranges/views/compute.hpp>
#include <kiln/ranges/views/filter.hpp>
#include <kiln/ranges/views/select.hpp>
#include <kiln/ranges/views/zip.hpp>
