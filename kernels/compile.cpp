// Keeps the traces of a compiled kernel, and rebinds their arguments.
#include <kiln/kernels/compile.hpp>

#include <map>
#include <mutex>

#include "dsl/recording.hpp"

namespace kiln::detail {
namespace {

// Binds the buffers for one call: a kept trace must not keep them alive.
class BoundSpans {
 public:
  BoundSpans(Recording& recording, std::span<const Span* const> spans)
      : recording_(recording), count_(spans.size()) {
    for (std::size_t k = 0; k < count_; ++k) {
      Resource& resource = recording.resources[k];
      resource.owner = spans[k]->storage;
      resource.first = spans[k]->first;
      resource.count = spans[k]->count;
    }
  }
  BoundSpans(const BoundSpans&) = delete;
  ~BoundSpans() {
    for (std::size_t k = 0; k < count_; ++k) recording_.resources[k].owner.reset();
  }

 private:
  Recording& recording_;
  std::size_t count_;
};

}  // namespace

struct TraceCache::State {
  std::mutex mutex;
  std::map<const void*, std::unique_ptr<Trace>> traces;
};

TraceCache::TraceCache() : state_(std::make_shared<State>()) {}

void TraceCache::run(const void* signature, std::span<const Term> scalars,
                     std::span<const Span* const> spans, FunctionRef<void(Trace&)> record,
                     const SitedGrid& where) const {
  const std::lock_guard lock(state_->mutex);
  std::unique_ptr<Trace>& trace = state_->traces[signature];
  if (!trace) {
    auto fresh = std::make_unique<Trace>();
    Recording& r = fresh->recording();
    // Each slot has an origin of its own, so that no two arguments are taken to be equal.
    for (const Term& x : scalars) r.slots.push_back({x.bits, &x, x.kind, false});
    for (const Span* span : spans) r.resources.push_back({.type = span->type, .distinct = true});
    record(*fresh);
    trace = std::move(fresh);
  }
  Recording& recording = trace->recording();
  for (std::size_t k = 0; k < scalars.size(); ++k) recording.slots[k].bits = scalars[k].bits;
  const BoundSpans bound(recording, spans);
  run_launch(*trace, where.grid, where.site);
}

void argument_leaves(std::size_t first, std::span<Term> leaves) {
  Recording& r = *active_recording;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    leaves[k] = r.value({.op = Op::slot, .kind = r.slots[first + k].kind, .imm = first + k});
  }
}

}  // namespace kiln::detail
