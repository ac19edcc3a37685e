// A function that has been traced once, so that its code can be looked at, and traced again whole
// or in part after the lambdas behind it are gone.
#pragma once

#include <memory>

#include "dsl/recording.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail::contraction {

class Captured {
 public:
  explicit Captured(const AnyFunction& f);

  [[nodiscard]] const Recording& recording() const { return trace_->recording(); }
  [[nodiscard]] const Type* result() const { return recording().hooks[0].result; }
  /// Whether it has no effect, other than stores to an algorithm's output, and can be traced again.
  [[nodiscard]] bool is_plain() const;
  /// Lowered. Functions that differ only in their numbers and buffers share it.
  [[nodiscard]] const Code& code() const;

  /// Makes one node of those that are equal with its present numbers, as the two operands of an
  /// expression `x * x` are. It must store nothing.
  void share_equal_values();

  /// What is to differ when the code is traced again.
  struct Changes {
    /// Nodes of `code()` that lie in no branch or loop: those that are to have `values`, and those
    /// that are the results in place of the function's own.
    std::span<const Id> given = {};
    Leaves values = {};
    std::span<const Id> wanted = {};
    /// A buffer that is not touched. Its loads give `element`, and its stores set that.
    const void* storage = nullptr;
    std::span<Term> element = {};
  };
  /// Records it in the present trace.
  void operator()(Leaves arguments, std::span<Term> results, const Changes& changes) const;
  void operator()(Leaves arguments, std::span<Term> results) const {
    (*this)(arguments, results, {});
  }
  /// The same as a function, which refers to this.
  [[nodiscard]] AnyFunction function() const {
    return AnyFunction::on_leaves(result(), recording().parameters, *this);
  }

 private:
  std::shared_ptr<Trace> trace_;  // Copies may end on different threads.
  mutable std::shared_ptr<const Code> code_;
};

}  // namespace kiln::detail::contraction
