// All of Kiln. <kiln/ocl.hpp> adds the whole OpenCL wrapper.
#pragma once

#if __cplusplus < 202002L
#error "Kiln needs C++20. Compile with -std=c++20, or link the CMake target kiln::kiln."
#endif

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/bounds.hpp>
#include <kiln/algorithms/buffer.hpp>
#include <kiln/algorithms/by_key.hpp>
#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/compare.hpp>
#include <kiln/algorithms/compile.hpp>
#include <kiln/algorithms/expression_math.hpp>
#include <kiln/algorithms/extrema.hpp>
#include <kiln/algorithms/find.hpp>
#include <kiln/algorithms/generate.hpp>
#include <kiln/algorithms/histogram.hpp>
#include <kiln/algorithms/image.hpp>
#include <kiln/algorithms/launch.hpp>
#include <kiln/algorithms/merge.hpp>
#include <kiln/algorithms/mirror.hpp>
#include <kiln/algorithms/mistakes.hpp>
#include <kiln/algorithms/module.hpp>
#include <kiln/algorithms/rearrange.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/scan.hpp>
#include <kiln/algorithms/segmented_reduce.hpp>
#include <kiln/algorithms/selection.hpp>
#include <kiln/algorithms/set_operations.hpp>
#include <kiln/algorithms/shapes.hpp>
#include <kiln/algorithms/shuffle.hpp>
#include <kiln/algorithms/sort.hpp>
#include <kiln/algorithms/source_of.hpp>
#include <kiln/algorithms/svm_vector.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/algorithms/views.hpp>
#include <kiln/core/error.hpp>
#include <kiln/core/struct.hpp>
#include <kiln/distributed.hpp>
#include <kiln/dsl/array.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/grad.hpp>
#include <kiln/dsl/print.hpp>
#include <kiln/dsl/random.hpp>
#include <kiln/exec/executor.hpp>
#include <kiln/exec/profile.hpp>
