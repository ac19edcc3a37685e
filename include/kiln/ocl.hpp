// The OpenCL wrapper, which works without the rest of Kiln. Link kiln::ocl.
#pragma once

#include <kiln/ocl/command_buffer.hpp>
#include <kiln/ocl/gl.hpp>
#include <kiln/ocl/loader.hpp>
#include <kiln/ocl/pipe.hpp>
#include <kiln/ocl/program.hpp>
#include <kiln/ocl/queue.hpp>
#include <kiln/ocl/typed_kernel.hpp>
