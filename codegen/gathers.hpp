// How a GPU makes the loads that no window serves.
#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "dsl/optimise/facts.hpp"
#include "dsl/recording.hpp"

namespace kiln::detail {

/// In a series of `if`s on loaded values, moves those loads in front of the first `if`. Each would
/// otherwise start only when the branch before it has got its own.
Code with_early_conditions(Code code, const Recording& recording);

/// A load of a record's member that comes with its neighbours in one wide word.
struct WordLoad {
  Id first;  ///< The load that fetches the word.
  std::size_t bytes;
};

/// By load. `alignments` are by resource, and may be empty.
std::map<Id, WordLoad> find_word_loads(const Code& code, const Recording& recording,
                                       std::span<const Alignment> alignments);

}  // namespace kiln::detail
