// Traces and submits merges.
#include "algorithms/sort/merge/merged.hpp"

#include <fmt/core.h>

#include <kiln/core/error.hpp>

#include "algorithms/sort/merge/merge.hpp"
#include "engine/submit.hpp"

namespace kiln::detail {

void for_each_merged(const SortedPair& pair, bool tracks_sources,
                     FunctionRef<void(const Merged&)> emit, CallSite site) {
  const Type& key = pair.a.type();
  const Type* const parameters[] = {nullptr, &type_of<bool>(), &type_of<std::int64_t>(), &key};
  const auto body = [&](Leaves x, std::span<Term>) {
    emit({from_term<IndexValue>(x[0]), from_term<Value<bool>>(x[1]), from_term<IndexValue>(x[2]),
          x.subspan(3)});
  };
  Trace trace;
  trace_load(trace, "load_first", pair.a);
  trace_load(trace, "load_second", pair.b);
  trace_hook(trace, "less", pair.less);
  trace_hook(trace, "emit", AnyFunction::on_leaves(nullptr, parameters, body));
  const Executor executor = executor_of(trace);
  if (pair.a.size() + pair.b.size() == 0) return;
  const MergeJob job = {&key, pair.a.size(), pair.b.size(), tracks_sources, site};
  submit_fitted(executor, [&](const DeviceTraits& device) {
    return plan_merge(trace, job, device, fresh_merge_tokens());
  });
}

LeafList load_either(const AnyRange& a, const AnyRange& b, const Value<bool>& from_second,
                     const IndexValue& i) {
  LeafList element(a.type());
  run_function(element, [&] { (from_second ? b : a).load(i, element); });
  return element;
}

void run_merge(const SortedPair& keys, const AnyRange& out, const PairedValues* values,
               CallSite site) {
  const std::size_t n = keys.a.size() + keys.b.size();
  if (values == nullptr) {
    require_same_size("merge", n, out.size());
    return for_each_merged(
        keys, false, [&](const Merged& m) { out.store(m.position, m.key); }, site);
  }
  require_same_size("merge_by_key", keys.a.size(), values->a.size());
  require_same_size("merge_by_key", keys.b.size(), values->b.size());
  require_same_size("merge_by_key", n, out.size());
  require_same_size("merge_by_key", n, values->out.size());
  require_apart("merge_by_key", {out, n}, {values->out, n});
  const auto emit = [&](const Merged& m) {
    const LeafList value = load_either(values->a, values->b, m.from_second, m.source);
    out.store(m.position, m.key);
    values->out.store(m.position, value);
  };
  for_each_merged(keys, true, emit, site);
}

void require_position(const char* algorithm, std::size_t position, std::size_t size) {
  if (position <= size) return;
  throw UsageError(fmt::format("{} was given the position {}, in a range of {} elements.",
                               algorithm, position, size));
}

}  // namespace kiln::detail
