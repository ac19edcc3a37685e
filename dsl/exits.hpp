// Moves the code that follows a native loop's exits to behind the loop.
#pragma once

#include <span>
#include <vector>

#include "dsl/ir.hpp"

namespace kiln::detail {

class LoopExits {
 public:
  /// Nodes that are added to `code` from `opener` on lie in the loop.
  LoopExits(Code& code, Id opener) : code_(&code), opener_(opener) {}

  [[nodiscard]] bool any() const { return !sequels_.empty(); }

  /// Appends a break to `out`, after which `sequel` is to run. What that uses of the loop's values
  /// passes through variables.
  void add(Sequence sequel, std::span<const LoopExits> outer, Sequence& out);

  /// Appends the loop, and then the sequel of the exit that was taken, or else `rest`.
  void assemble(const Sequence& body, Sequence rest, Sequence& out) &&;

 private:
  Id declare(Kind kind);

  Code* code_;
  Id opener_;
  Id exit_taken_ = 0;  // A variable that counts from one.
  Sequence declarations_;
  std::vector<Sequence> sequels_;
};

}  // namespace kiln::detail
