// The plan of one pass of a fold along an axis.
#pragma once

#include <kiln/algorithms/axis.hpp>

#include "engine/call.hpp"

namespace kiln::detail {

enum class LinePass { reduce, inclusive_scan, exclusive_scan };

/// How lines are cut into parts and shared out. It depends on the shape and the device alone, so
/// float results repeat.
struct LineCut {
  LineCut(const Lines& lines, const Type& accumulator, FoldOrder order, bool scan,
          const DeviceTraits& device);

  std::size_t group = 1;
  std::size_t groups = 1;
  std::size_t splits = 1;  ///< The parts of a line.
  std::size_t span = 0;    ///< The elements of a part or, on a GPU, its packs.
  // On a GPU.
  std::size_t pack = 1;
  std::size_t neighbours = 1;  ///< The neighbouring lines that neighbouring items take.
  std::size_t team = 1;        ///< The items that share a part.
  // On a CPU, the outer places and the columns that an item takes.
  std::size_t bundle = 1;
  std::size_t block = 1;
};

struct LineJob {
  const Lines& lines;
  const LineCut& cut;
  const Type& accumulator;
  FoldOrder order;
  LinePass pass;
  bool carries;  ///< Whether a scan's later parts start from the hook `carry`.
  CallSite site;
};

/// `load`, and in a scan `store`, are the hooks of a `Walk`.
Call plan_lines(const Trace& trace, const LineJob& job, const DeviceTraits& device);

}  // namespace kiln::detail
