// How the ranks of a team stay in step: they compare their calls, and share their errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

#include <kiln/core/function_ref.hpp>

#include "distributed/communicator.hpp"

namespace kiln::detail {

/// An *agreement* is one all-reduce, of the same shape wherever it is made, so any two of them
/// match. Each call makes one before its other collectives, which are then sure to match as well.
///
/// A *block* is the work of `Team::collectively`. When an agreement fails, ranks may be within
/// different numbers of blocks. Those that are deeper leave the further blocks without a word to
/// the others, which have left them already.
class Agreements {
 public:
  explicit Agreements(const Communicator& others) : others_(others) {}

  /// Calls nest. The outermost gives the name that errors use.
  void enter_call(const char* name);
  void leave_call() { --call_.depth; }
  void expect_same(std::uint64_t value);

  /// Collective: calls `work`. If it threw in any rank, all throw the error of the lowest.
  void agree_after(FunctionRef<void()> work);
  /// Collective: throws a `UsageError` that names `what` unless all ranks give the same value.
  void require_one_value(std::uint64_t value, const char* what);
  /// Collective, if the other ranks do not know of `error` yet: throws it in all.
  [[noreturn]] void share_failure(const std::exception_ptr& error);
  /// Collective.
  void run_block(FunctionRef<void()> work);

 private:
  struct Call {
    const char* name = "";
    std::uint64_t digest = 0;
    std::size_t depth = 0;
  };

  void agree(const std::exception_ptr& error, std::uint64_t value = 0, const char* what = "");
  void refuse_if_abandoned() const;
  [[nodiscard]] std::exception_ptr failure_of(std::size_t rank,
                                              const std::exception_ptr& own) const;
  [[nodiscard]] std::exception_ptr mismatch() const;

  const Communicator& others_;
  Call call_;
  std::size_t blocks_ = 0;     ///< How many this rank is within.
  std::size_t abandoned_ = 0;  ///< How many of those another rank has left.
  std::exception_ptr shared_;  ///< What the last agreement threw in all ranks, if anything.
};

}  // namespace kiln::detail
