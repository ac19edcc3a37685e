// Shapes: N-dimensional views, stencils, and reductions and scans along an axis.
#pragma once

#include <kiln/algorithms/shapes/axis.hpp>
#include <kiln/algorithms/shapes/broadcast.hpp>
#include <kiln/algorithms/shapes/reshape.hpp>
#include <kiln/algorithms/shapes/stencil.hpp>
