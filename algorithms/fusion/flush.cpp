// Queues the runs of a plan, and falls back on single statements where a fused kernel fails.
#include "algorithms/fusion/flush.hpp"

#include <fmt/core.h>

#include <kiln/core/error.hpp>

#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::fusion {
namespace {

constexpr std::size_t open_groups = 3;

// In a handler: the same error, with the group's lines at its end.
std::exception_ptr with_lines(const Group& group, const Held& held) {
  const std::string lines = lines_of(std::array{&group}, held);
  if (lines.empty()) return std::current_exception();
  const auto longer = [&](const Error& error) {
    return fmt::format("{}\nkiln::fuse had held back the calls at {}.", error.what(), lines);
  };
  try {
    throw;
  } catch (const BuildError& error) {
    return std::make_exception_ptr(BuildError(longer(error), error.log()));
  } catch (const UnsupportedError& error) {
    return std::make_exception_ptr(UnsupportedError(longer(error)));
  } catch (const OutOfMemoryError& error) {
    return std::make_exception_ptr(OutOfMemoryError(longer(error)));
  } catch (...) {
    return std::current_exception();
  }
}

class Flush {
 public:
  Flush(const Executor& executor, Launcher& launcher, HeldCalls& calls)
      : launcher_(launcher),
        statements_(calls.statements),
        buffers_(calls.buffers),
        plan_(calls.plan),
        held_{statements_, buffers_, executor, traits_of(executor),
              executor.math() != Executor::Math::exact} {}

  void run(Flushing flushing) {
    if (statements_.size() == 1 && flushing == Flushing::all) return run_only_statement();
    states_.reserve(buffers_.size());
    for (const StorageHandle& buffer : buffers_)
      states_.push_back({buffer.use_count() > 1, buffer->deferred()});
    plan_ = plan_groups(statements_, states_, held_.device, std::move(plan_));
    const std::size_t count = groups_to_queue(flushing);
    for (const Run& run : plan_runs(plan_, count, states_, held_.device)) {
      queue(run);
      done_ = run.first + run.count;
      for (const Group& group : groups_of(run)) release_after(group);
    }
    keep_rest();
  }

  // Whatever was to get its first contents from a lost call throws when it is next used.
  void abandon(const std::exception_ptr& error) {
    for (const Statement& s : statements_) {
      for (const Touch& touch : s.touches) {
        const StorageHandle& buffer = buffers_[touch.buffer];
        if (touch.writes && buffer && buffer->deferred() && buffer.use_count() > 1)
          best_effort([&] { buffer->fail_next_use(error); });
      }
    }
    clear();
  }

 private:
  void clear() {
    for (std::uint32_t b = 0; b < buffers_.size(); ++b) release(b);
    statements_.clear();
    buffers_.clear();
  }

  // Planning would take a twentieth of such a call's time.
  void run_only_statement() {
    try {
      launcher_.launch_alone(statements_[0], held_);
    } catch (...) {
      const Group group = {{Member{}}};
      std::rethrow_exception(with_lines(group, held_));
    }
    clear();
  }

  [[nodiscard]] std::span<const Group> groups_of(const Run& run) const {
    return std::span(plan_.groups).subspan(run.first, run.count);
  }

  [[nodiscard]] std::size_t groups_to_queue(Flushing flushing) const {
    const std::size_t all = plan_.groups.size();
    if (flushing == Flushing::all) return all;
    const std::size_t most = all - std::min(all, open_groups);
    if (flushing == Flushing::most) return std::max(most, all / 2);
    for (std::size_t g = 0; g < most; ++g) {
      const auto may_die = [&](const Operand& o) {
        return o.stored && o.reach != Reach::only && states_[o.buffer].fresh &&
               plan_.last_use[o.buffer] == g + 1 && is_read_in(plan_.groups[g], o);
      };
      if (std::ranges::any_of(plan_.groups[g].operands, may_die)) return g;
    }
    return most;
  }

  [[nodiscard]] bool is_read_in(const Group& group, const Operand& operand) const {
    return std::ranges::any_of(group.members, [&](const Member& m) {
      return std::ranges::any_of(held_.of(m).touches,
                                 [&](const Touch& t) { return t.reads && t.overlaps(operand); });
    });
  }

  // The statements of the groups from `first` up to `last`, in the order of the program.
  [[nodiscard]] std::vector<std::uint16_t> statements_in(std::size_t first,
                                                         std::size_t last) const {
    std::vector<std::uint16_t> all;
    for (std::size_t g = first; g < last; ++g) {
      for (const Member& member : plan_.groups[g].members) all.push_back(member.statement);
    }
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  void queue(const Run& run) {
    const Group& first = plan_.groups[run.first];
    const bool alone = run.count == 1 && first.members.size() == 1;
    bool failed = false;
    try {
      if (!alone && launcher_.launch(plan_, run, held_) == Launcher::Outcome::queued) return;
    } catch (const OutOfMemoryError&) {
      if (launcher_.started()) throw;
    } catch (const Error&) {
      if (launcher_.started()) throw;
      failed = true;
    }
    const Digest kernel = launcher_.last_kernel();
    if (run.count > 1) {
      for (std::size_t g = run.first; g < run.first + run.count; ++g) queue({g});
    } else {
      for (const Member& member : first.members) queue_alone(member.statement, run.first);
    }
    if (failed) launcher_.give_up(kernel);
  }

  void queue_alone(std::size_t statement, std::size_t group) {
    try {
      launcher_.launch_alone(statements_[statement], held_);
    } catch (...) {
      const std::exception_ptr error = with_lines(plan_.groups[group], held_);
      // Later groups may hold calls that were made earlier.
      best_effort([&] {
        for (const std::size_t s : statements_in(group + 1, plan_.groups.size())) {
          if (s < statement) launcher_.launch_alone(statements_[s], held_);
        }
      });
      std::rethrow_exception(error);
    }
  }

  void release(std::uint32_t buffer) {
    if (const StorageHandle handle = std::move(buffers_[buffer])) handle->release_hold();
  }

  // So that a temporary's memory serves the next. Others stay held, to be told of an error.
  void release_after(const Group& group) {
    for (const Operand& o : group.operands) {
      if (!states_[o.buffer].alive && plan_.last_use[o.buffer] <= done_) release(o.buffer);
    }
  }

  void keep_rest() {
    std::size_t kept = 0;
    for (const std::size_t s : statements_in(done_, plan_.groups.size())) {
      if (s != kept) statements_[kept] = std::move(statements_[s]);
      ++kept;
    }
    statements_.erase(statements_.begin() + static_cast<std::ptrdiff_t>(kept), statements_.end());
    std::size_t used = 0;
    for (std::uint32_t b = 0; b < buffers_.size(); ++b) {
      if (plan_.last_use[b] <= done_) {
        release(b);
      } else {
        buffers_[b]->held_as = used++;
      }
    }
    for (Statement& s : statements_) {
      for (Touch& t : s.touches) t.buffer = static_cast<std::uint32_t>(buffers_[t.buffer]->held_as);
    }
    std::erase(buffers_, nullptr);
  }

  Launcher& launcher_;
  std::vector<Statement>& statements_;
  std::vector<StorageHandle>& buffers_;
  Plan& plan_;
  const Held held_;
  std::vector<BufferState> states_;
  std::size_t done_ = 0;  // The groups that are queued.
};

}  // namespace

void flush_calls(const Executor& executor, Launcher& launcher, HeldCalls& calls,
                 Flushing flushing) {
  Flush flush(executor, launcher, calls);
  try {
    flush.run(flushing);
  } catch (...) {
    flush.abandon(std::current_exception());
    throw;
  }
}

}  // namespace kiln::detail::fusion
