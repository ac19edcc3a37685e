// The OpenCL wrapper, which works without the rest of Kiln. Link kiln::ocl.
#pragma once

#if __cplusplus < 202002L
#error "Kiln needs C++20. Compile with -std=c++20, or link the CMake target kiln::ocl."
#endif

#include <kiln/ocl/command_buffer.hpp>
#include <kiln/ocl/gl.hpp>
#include <kiln/ocl/loader.hpp>
#include <kiln/ocl/pipe.hpp>
#include <kiln/ocl/program.hpp>
#include <kiln/ocl/queue.hpp>
#include <kiln/ocl/typed_kernel.hpp>
