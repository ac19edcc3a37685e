// All of Kiln. <kiln/ocl.hpp> adds the whole OpenCL wrapper.
#pragma once

#include <kiln/algorithms/async_copy.hpp>
#include <kiln/algorithms/buffer.hpp>
#include <kiln/algorithms/expression_math.hpp>
#include <kiln/algorithms/module.hpp>
#include <kiln/algorithms/reduce.hpp>
#include <kiln/algorithms/source_of.hpp>
#include <kiln/algorithms/transform.hpp>
#include <kiln/core/error.hpp>
#include <kiln/core/struct.hpp>
#include <kiln/dsl/control.hpp>
#include <kiln/exec/executor.hpp>
#include <kiln/exec/profile.hpp>
