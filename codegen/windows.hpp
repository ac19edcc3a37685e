// Finds the memory that a pack of neighbouring elements can move in wide words, on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "dsl/optimise/linear.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

/// The widest unit, up to 16 bytes, in which `lanes` elements of `type` can be moved.
std::size_t word_bytes(const Type& type, std::size_t lanes);

/// A stretch of a resource that is held in registers while the lanes run. Lanes that read each
/// other's neighbours share it.
struct Window {
  std::size_t resource;
  /// From the pack's first index to the window's first element: a multiple of the lanes, made of a
  /// constant and of leaves that all lanes share.
  Linear offset;
  std::size_t elements;
  std::set<std::size_t> loaded = {};  ///< The words that are loaded before the lanes run.
  bool stored = false;                ///< Whether all words are stored after them.
  /// Whether it is stored after the others, since its values need not wait for a load of the same
  /// memory. A store that overtakes such a load halves a kernel's speed on NVIDIA's GPUs.
  bool stored_last = false;
};

struct Windows {
  struct Place {
    std::size_t window;
    std::size_t element;  ///< Of the first lane.
  };

  std::vector<Window> list;
  std::map<Id, Place> places;  ///< By load or store.
  /// Whether other accesses follow the index, so that a pack would spread them over more lines.
  bool leaves_strides = false;
};

/// For a function whose packs start at multiples of `lanes`.
Windows find_windows(const Code& code, const Recording& recording,
                     const std::vector<Alignment>& alignments, std::size_t lanes);

}  // namespace kiln::detail
