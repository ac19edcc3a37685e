// Decides when a kernel is hot, builds it again for the values that it keeps getting, and chooses
// between its programs.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "engine/skeleton.hpp"
#include "engine/specialise/history.hpp"
#include "runtime/exec/program.hpp"

namespace kiln::detail {

/// How often one kernel is specialised, at most.
inline constexpr int max_specialisations = 4;

/// One for each program key. Any thread may use it.
class Specialiser {
 public:
  struct Request {
    const Executor& executor;
    const Recording& recording;
    const Skeleton& skeleton;
  };

  /// `general` is the lowered program of the key's first call.
  Specialiser(const Request& call, const LoweredProgram& general);

  /// The specialised program for this call. Its `program` is null where `general` is to run.
  CachedProgram choose(const Request& call, const BuiltProgram& general);

 private:
  using Clock = std::chrono::steady_clock;
  using Values = SmallVector<std::uint64_t, 128>;

  [[nodiscard]] Values values_of(const Request& call) const;
  [[nodiscard]] bool is_hot(const Request& call);
  void resume(const Request& call, const BuiltProgram& general, InputValues values);
  void build(const Request& call, const BuiltProgram& general, std::unique_lock<std::mutex>& lock);

  const std::vector<Input> inputs_;
  std::atomic<bool> idle_ = false;  ///< Whether there is no specialised program, and will be none.

  std::mutex mutex_;
  History history_;
  Guard guard_;
  CachedProgram special_;
  int builds_left_ = max_specialisations;
  bool building_ = false;
  bool first_call_ = true;

  Cost cost_;  ///< Of the general hooks.
  // Since the last build:
  double seconds_ = 0;  ///< An estimate of the general program's time on the device.
  std::size_t calls_ = 0;
  Clock::time_point since_;
};

}  // namespace kiln::detail
