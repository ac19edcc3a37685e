// All the views that compose with `|`.
#pragma once

#include <kiln/algorithms/views/compute.hpp>
#include <kiln/algorithms/views/filter.hpp>
#include <kiln/algorithms/views/select.hpp>
#include <kiln/algorithms/views/zip.hpp>
