// Queues what the planner has decided, and keeps the hooks that it has spliced for that.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "algorithms/fusion/kernels/forms.hpp"

namespace kiln::detail::fusion {

/// How often a fused kernel failed although its statements then ran one by one.
std::size_t failed_fusions();

class Launcher {
 public:
  /// What became of a run.
  enum class Outcome { queued, declined };

  /// It declines, with nothing queued, if the run would need one program too many or has failed
  /// before. After an exception, `started` says whether a part of it was queued.
  Outcome launch(const Plan& plan, const Run& run, const Held& held);
  [[nodiscard]] bool started() const { return started_; }
  [[nodiscard]] Digest last_kernel() const { return last_key_; }
  /// Declines that kernel from now on.
  void give_up(const Digest& kernel);

  /// Queues a statement as it would have been outside `fuse`, with the same program.
  void launch_alone(const Statement& statement, const Held& held);

  void begin_scope() {
    for (auto& [code, count] : variants_) count.in_scope = 0;
  }
  [[nodiscard]] std::size_t size() const { return fused_.size(); }

 private:
  struct Variants {
    std::size_t in_all = 0;
    std::size_t in_scope = 0;
  };

  const Fused* find(std::span<const Group* const> groups, Version version, const Held& held);
  Outcome launch_run(const Plan& plan, const Run& run, const Held& held);
  void launch_statement(const Statement& s, const Held& held);
  Outcome launch_group(const Group& group, const Held& held);
  void submit_joined(Call& call, std::span<const Group* const> groups, const Held& held);

  std::map<Digest, std::unique_ptr<Fused>> fused_;  // Null for one that has failed.
  std::map<Digest, Variants> variants_;             // By the code of a first statement.
  Digest last_key_;
  bool started_ = false;
  std::vector<std::uint64_t> table_;
};

/// The places in the user's code, as "a.cpp:3, 4, b.cpp:9".
std::string lines_of(std::span<const Group* const> groups, const Held& held);

}  // namespace kiln::detail::fusion
