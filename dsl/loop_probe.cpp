// Finds plain C++ variables that a native loop changes. A pass that goes round must leave no mark
// on the host: each other pass, and the code after the loop, must come out the same without it.
#include <fmt/core.h>

#include <optional>
#include <set>

#include <kiln/core/error.hpp>
#include <kiln/dsl/trace.hpp>

#include "dsl/digest.hpp"
#include "dsl/retrace.hpp"

namespace kiln::detail {
namespace {

class LoopProber {
 public:
  LoopProber(Retracer& retracer, std::size_t target) : retracer_(retracer), target_(target) {
    const Id opener = retracer.original.native.noted[target].opener;
    paths_ = paths_of(retracer.original, opener + 1);
    keep_ends(paths_.to_the_end, 8);
    keep_ends(paths_.to_an_exit, 2);
    if (retracer.original.tape[opener].op == Op::begin_for) ways_out_.push_back(nullptr);
    for (const Path& path : paths_.to_an_exit) ways_out_.push_back(&path);
  }

  [[nodiscard]] std::size_t traces() const { return traces_; }

  bool finds_change() {
    std::vector<const Path*> all;
    for (const Path& path : paths_.to_the_end) all.push_back(&path);
    if (all.empty()) return false;
    const std::size_t count = all.size();
    std::vector<const Path*> twice = all;
    twice.insert(twice.end(), all.begin(), all.end());

    const auto without = trace({}, ways_out_[0]);
    if (!without) return false;
    const auto after_all = trace(twice, ways_out_[0]);
    bool differs = after_all && after_all->outside != without->outside;
    for (std::size_t k = 0; k < count && !differs; ++k) {
      const auto alone = trace({all[k]}, ways_out_[0]);
      differs = alone && (alone->outside != without->outside ||
                          (after_all && (alone->rounds[0] != after_all->rounds[k] ||
                                         alone->rounds[0] != after_all->rounds[count + k])));
    }
    if (differs) return repeats_without_passes(ways_out_[0]);
    return std::any_of(ways_out_.begin() + 1, ways_out_.end(), [&](const Path* exit) {
      const auto first = trace({}, exit);
      const auto later = trace(all, exit);
      return first && later && first->outside != later->outside && repeats_without_passes(exit);
    });
  }

 private:
  struct Digests {
    std::uint64_t outside;  // Of all but the passes that go round.
    std::vector<std::uint64_t> rounds;
  };

  // A lambda may differ from each trace to the next. The loop is to blame if that stops without it.
  bool repeats_without_passes(const Path* exit) {
    const auto once = trace({}, exit);
    const auto again = trace({}, exit);
    return once && again && once->outside == again->outside;
  }

  // Nothing, if the lambda cannot be traced that way.
  std::optional<Digests> trace(std::vector<const Path*> paths, const Path* exit) {
    const std::size_t rounds = paths.size();
    if (exit != nullptr) paths.push_back(exit);
    LoopProbe probe = {target_, std::move(paths), exit != nullptr};
    const Trace borrowed;
    Recording& r = borrowed.recording();
    r.native.probe = &probe;
    ++traces_;
    try {
      retracer_.trace(r);
    } catch (const std::exception&) {
      if (!probe.strayed) return std::nullopt;
    }
    if (probe.strayed || probe.rounds.size() != rounds)
      return Digests{0, std::vector<std::uint64_t>(rounds)};
    const auto digest = [&](std::size_t end, Id omitted_end) {
      const Id omitted = rounds == 0 ? 0 : probe.rounds[0].first;
      return digest_of(r, retracer_.inherited.resources, static_cast<Id>(end),
                       {omitted, omitted_end});
    };
    Digests digests = {digest(r.tape.size(), rounds == 0 ? 0 : probe.rounds.back().last), {}};
    for (const TapeSpan round : probe.rounds)
      digests.rounds.push_back(digest(round.last, round.first));
    return digests;
  }

  Retracer& retracer_;
  std::size_t target_;
  Paths paths_;
  std::vector<const Path*> ways_out_;  // Null is the loop's end.
  std::size_t traces_ = 0;
};

}  // namespace

void probe_native_loops(Retracer& retracer) {
  const std::vector<NotedLoop>& loops = retracer.original.native.noted;
  std::set<std::pair<const char*, int>> seen;
  std::size_t traces = 0;
  for (std::size_t k = 0; k < loops.size(); ++k) {
    const CallSite site = loops[k].site;
    if (!seen.emplace(site.file, site.line).second && traces >= retracer.affordable()) continue;
    LoopProber prober(retracer, k);
    if (prober.finds_change()) {
      throw UsageError(
          fmt::format("The loop at {}:{} changes a plain C++ variable that was declared outside "
                      "it. Kiln runs a loop's body once for each of its paths, not as often as the "
                      "device does, so the result would be wrong. Declare the variable as a "
                      "kiln::Value<T> or a kiln::Var<T>, inside the lambda.",
                      site.file, site.line));
    }
    traces += prober.traces();
  }
}

}  // namespace kiln::detail
