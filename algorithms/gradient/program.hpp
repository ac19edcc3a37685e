// The code of a call's work on one element, with its adjoint. Calls that differ only in their
// numbers and buffers share it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "dsl/recording.hpp"
#include "dsl/reverse/reverse.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail::gradient {

using Shape = std::vector<std::size_t>;

/// A traced function of an index, and what is known of its buffers.
struct Observed {
  const Recording& recording;
  std::vector<Shape> shapes = {};  ///< Those that its marks refer to.
  bool on_grid = false;          ///< Whether it is the body of a launch, which has the only shape.
  std::vector<Flow> flows = {};  ///< By resource.
  bool overwrites_slopes = false;  ///< Whether it writes to a buffer that has any.
};

struct Program {
  explicit Program(const Observed& call);

  /// Of the loads, or of the stores and atomics, in their order.
  [[nodiscard]] std::vector<Id> accesses(bool writes) const;
  /// Of a store, an atomic or an output.
  [[nodiscard]] Flow flow_given(Id id) const {
    return flows[code[id].in[code[id].op == Op::output ? 0 : 1]];
  }

  Code code;                        ///< It keeps its marks, and has no private arrays.
  std::vector<Resource> resources;  ///< Without their owners.
  std::vector<ExternalCall> calls;
  std::vector<Shape> shapes;
  const Type* result;
  /// If not empty, what keeps it from being reversed or run again. The rest is then not set.
  std::string_view obstacle;
  std::vector<Flow> flows;
  Sequence effects;  ///< The part of the code that its stores and outputs need.
  std::optional<Adjoint> adjoint;
};

/// The recording must have no handle among its resources.
std::shared_ptr<const Program> program_for(const Observed& call);

/// Notes which resources are written by another name, so that their loads keep their order.
void note_changes(Recording& recording);

/// What one thread has worked out, by a list of all the numbers that it follows from.
template <class T>
class Memo {
 public:
  template <class Make>
  std::shared_ptr<const T> find(const std::vector<std::uint64_t>& key, const Make& make) {
    const Digest digest = digest_of_bytes(key.data(), key.size() * sizeof key[0]);
    if (const auto known = by_digest_.find(digest); known != by_digest_.end()) return known->second;
    if (by_digest_.size() == most_remembered) by_digest_.clear();
    return by_digest_[digest] = std::make_shared<const T>(make());
  }

 private:
  static constexpr std::size_t most_remembered = 1024;
  std::map<Digest, std::shared_ptr<const T>> by_digest_;
};

}  // namespace kiln::detail::gradient
