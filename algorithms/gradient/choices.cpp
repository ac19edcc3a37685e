// Compactions, joins and histograms on a tape. What they choose or count has no slope, so they run
// unwatched on a copy of their input, and element-wise calls do the rest.
#include <algorithm>

#include <kiln/algorithms/compaction.hpp>
#include <kiln/algorithms/join.hpp>

#include "algorithms/gradient/recorder.hpp"
#include "algorithms/gradient/stored.hpp"
#include "algorithms/gradient/watched.hpp"

namespace kiln::detail::gradient {
namespace {

bool has_floats(const Type& type) {
  return std::ranges::any_of(type.leaves, [](const Leaf& leaf) { return is_float(leaf.kind); });
}

}  // namespace

bool is_followed() { return watcher() != nullptr && Recorder::present().stopped == 0; }

std::optional<std::size_t> watch_compaction(const Compaction& job, CallSite site) {
  if (!has_floats(job.in.type()) && !has_floats(job.out.type())) return std::nullopt;
  const Executor executor = executor_of(job.in, job.out);
  const Span items = copy_of(job.in, executor, site);
  const std::size_t n = items.count;
  const auto item_at = [&](Leaves position) {
    return leaves_at(AnyRange(items), from_term<IndexValue>(position[0]));
  };
  const Type& index = type_of<std::int64_t>();
  const auto room_for = [&](const AnyRange* out) {
    return allocate_span(executor, index, out != nullptr ? std::min(n, out->size()) : 0);
  };
  const Span kept = room_for(&job.out), rejected = room_for(job.rejected);
  std::size_t count = 0;
  {
    const Unrecorded unrecorded;
    const bool alone = job.kept_by == KeptBy::element;
    const auto itself = [](const IndexValue& i, std::span<Term> leaves) { leaves[0] = term(i); };
    const auto test = [&](Leaves at, std::span<Term> holds) {
      holds[0] = term(alone ? passes(job.test, item_at(at))
                            : passes(job.test, item_at(at), item_at(at.subspan(1))));
    };
    const std::array operands = {&index, &index};
    const AnyRange others(rejected);
    count = run_compaction(
        {job.algorithm, AnyRange::source(index, n, itself), AnyRange(kept),
         AnyFunction::on_leaves(&type_of<bool>(), std::span(operands).first(alone ? 1 : 2), test),
         alone ? KeptBy::element : KeptBy::neighbours, nullptr,
         job.rejected != nullptr ? &others : nullptr},
        site);
  }
  const auto gather = [&](const Span& positions, std::size_t size, const AnyRange& out,
                          const AnyFunction* value) {
    const auto store = [&](const IndexValue& k) {
      const LeafList item = item_at(leaves_at(AnyRange(positions), k));
      out.store(k, value != nullptr ? result_of(*value, item) : item);
    };
    for_each_index(size, store, site);
  };
  if (job.rejected != nullptr)
    require_apart(job.algorithm, {job.out, count}, {*job.rejected, n - count});
  gather(kept, count, job.out, job.value);
  if (job.rejected != nullptr) gather(rejected, n - count, *job.rejected, nullptr);
  return count;
}

void watch_counts(const AnyRange& in, const AnyRange& counts,
                  FunctionRef<void(const AnyRange&, const AnyRange&)> count, CallSite site) {
  const Executor executor = executor_of(in, counts);
  const Span samples = copy_of(in, executor, site);
  const Span own = allocate_span(executor, counts.type(), counts.size());
  {
    const Unrecorded unrecorded;
    count(AnyRange(samples), AnyRange(own));
  }
  copy_range(AnyRange(own), counts, site);
}

}  // namespace kiln::detail::gradient

namespace kiln::detail {

std::pair<Span, Span> follow_join(const AnyRange& a, const AnyRange& b, CallSite site) {
  if (!gradient::is_followed()) return run_join(a, b, site);
  const Executor executor = executor_of(a, b);
  const gradient::StoredRows left("join", a, nullptr, executor, site);
  const gradient::StoredRows right("join", b, nullptr, executor, site);
  const gradient::Unrecorded unrecorded;
  return run_join(left.kept_keys(), right.kept_keys(), site);
}

}  // namespace kiln::detail
