// All of Kiln. <kiln/ocl.hpp> adds the whole OpenCL wrapper.
#pragma once

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/buffer.hpp>
#include <kiln/algorithms/by_key.hpp>
#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/compile.hpp>
#include <kiln/algorithms/expression_math.hpp>
#include <kiln/algorithms/histogram.hpp>
#include <kiln/algorithms/image.hpp>
#include <kiln/algorithms/launch.hpp>
#include <kiln/algorithms/module.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/scan.hpp>
#include <kiln/algorithms/segmented_reduce.hpp>
#include <kiln/algorithms/source_of.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/core/error.hpp>
#include <kiln/core/struct.hpp>
#include <kiln/dsl/array.hpp>
#include <kiln/dsl/atomic.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/dsl/grad.hpp>
#include <kiln/dsl/print.hpp>
#include <kiln/dsl/random.hpp>
#include <kiln/exec/executor.hpp>
#include <kiln/exec/profile.hpp>
