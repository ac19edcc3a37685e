// Chooses how to fold by key. It first tries a table for few keys, which fails soon if there are
// more, then one that fits an estimate of their number, and sorts where no table will do.
#include "algorithms/groups/groups.hpp"

#include <algorithm>

#include <kiln/algorithms/group_by.hpp>
#include <kiln/dsl/hash.hpp>

#include "algorithms/fold/operator.hpp"
#include "algorithms/groups/plan.hpp"
#include "dsl/literals.hpp"
#include "engine/submit.hpp"
#include "engine/tuning.hpp"

namespace kiln::detail {
namespace {

// The number of groups, or none if a try has failed.
using Tried = std::optional<std::size_t>;

class GroupFolder {
 public:
  GroupFolder(const GroupJob& job, const DeviceTraits& device)
      : job_(job),
        device_(device),
        code_(job.rows.key_type(), job.rows.has_short_indices() ? KeyCode::word_bits : 0) {
    trace_hook(operator_, "combine", job.combine);
  }

  [[nodiscard]] Tried on_gpu() const {
    const std::size_t few = few_keys_for(types_of(nullptr), device_);
    const std::optional<std::size_t> places = direct_places();
    if (places && *places <= few) return run({GroupMethod::Form::few_keys, few, true});
    const auto counters = [&] {
      std::optional<Counters> found = Counters::of(operator_, device_);
      return found && (!found->wide() || device_.int64_atomics) ? found : std::nullopt;
    };
    if (const auto found = places ? counters() : std::nullopt) {
      const GroupMethod method = {GroupMethod::Form::atomic_table, *places, true, &*found};
      if (suits(method)) return run(method);
    }
    if (const Tried groups = few != 0 ? run({GroupMethod::Form::few_keys, few}) : Tried())
      return groups;
    const std::optional<Counters> found = counters();
    return found ? run_for_all_keys(GroupMethod::Form::atomic_table, &*found) : Tried();
  }

  [[nodiscard]] Tried on_cpu() const {
    // One table adds a key's values in one chain, which only doubles bear.
    const auto is_narrow = [](const Leaf& leaf) {
      return is_float(leaf.kind) && leaf.kind != Kind::f64;
    };
    std::optional<Counters> found;
    if (std::ranges::any_of(job_.rows.value_type().leaves, is_narrow) && sums_floats(operator_)) {
      found = Counters::of(operator_, device_);
      if (!found) return {};
    }
    GroupMethod method = {GroupMethod::Form::private_tables, 0, true, found ? &*found : nullptr};
    if (const std::optional<std::size_t> places = direct_places()) {
      method.keys = *places;
      if (suits(method)) return run(method);
    }
    method.direct = false;
    method.keys = std::min(job_.rows.size(), tuning_for(device_).groups.first_try_keys);
    const Tried groups = run(method);
    return groups ? groups : run_for_all_keys(method.form, method.counters);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> direct_places() const {
    return job_.rows.has_short_indices() ? job_.rows.places() : std::nullopt;
  }

  [[nodiscard]] GroupTypes types_of(const Counters* counters) const {
    return {code_, counters != nullptr ? counters->type() : job_.rows.value_type()};
  }

  [[nodiscard]] bool suits(const GroupMethod& method) const {
    return suits_table(method, job_.rows.size(), types_of(method.counters), device_);
  }

  [[nodiscard]] Tried run_for_all_keys(GroupMethod::Form form, const Counters* counters) const {
    const std::size_t n = job_.rows.size();
    const TuningTable::Groups tuning = tuning_for(device_).groups;
    const bool small = n <= tuning.most_unestimated;
    const std::size_t keys = small ? n : job_.rows.estimate_keys(job_.executor, job_.site);
    GroupMethod method = {form, std::max<std::size_t>(keys, 1), false, counters};
    if (!device_.gpu) {
      GroupMethod roomy = method;
      const std::size_t affordable = n / device_.compute_units / tuning.rows_per_spare_key;
      roomy.keys = std::max(method.keys, std::min(keys * tuning.room_per_key, affordable));
      if (suits(roomy)) method = roomy;
    }
    return suits(method) ? run(method) : Tried();
  }

  [[nodiscard]] Trace hooks_of(const GroupMethod& method, const GroupTypes& types) const {
    const Counters* const counters = method.counters;
    const std::size_t words = code_.size(), leaves = types.total.leaves.size();
    const auto hash = [&](Leaves key) {
      if (method.direct) return key[0];
      return convert(with_literal(Op::shift_right, hash_of(key), 32), Kind::u32);
    };
    const auto load = [&](const IndexValue& i, std::span<Term> row) {
      const Rows::Row given = job_.rows.load(i);
      const auto if_kept = [&](const Term& word) {
        return operate(Op::select, Kind::u32, {term(given.kept), word, zero_term});
      };
      row[0] = method.direct ? if_kept(hash(given.key)) : hash(given.key);
      copy_terms(code_.encode(given.key), row.subspan(1));
      row[1] = if_kept(row[1]);
      copy_terms(counters != nullptr ? counters->encode(given.value) : given.value,
                 row.subspan(1 + words));
    };
    const auto combine = [&](Leaves both, std::span<Term> total) {
      if (counters == nullptr) return job_.combine(both, total);
      copy_terms(counters->combine(both.first(leaves), both.last(leaves)), total);
    };
    const auto rehash = [&](Leaves key, std::span<Term> result) {
      result[0] = hash(code_.decode(key));
    };
    const auto emit = [&](Leaves group, std::span<Term>) {
      const Leaves total = group.last(leaves);
      job_.sink.emit(from_term<IndexValue>(group[0]), code_.decode(group.subspan(1, words)),
                     counters != nullptr ? counters->decode(total) : LeafList(total));
    };
    const Type* const totals[] = {&types.total, &types.total};
    const Type* const group[] = {nullptr, &types.key, &types.total};
    Trace trace;
    trace_load(trace, "load", AnyRange::source(types.row, job_.rows.size(), load));
    trace_hook(trace, "combine", AnyFunction::on_leaves(&types.total, totals, combine));
    trace_hook(trace, "rehash",
               AnyFunction::on_leaves(&type_of<std::uint32_t>(), {&group[1], 1}, rehash));
    trace_hook(trace, "emit", AnyFunction::on_leaves(nullptr, group, emit));
    return trace;
  }

  [[nodiscard]] Tried run(const GroupMethod& method) const {
    const std::size_t n = job_.rows.size();
    const GroupTypes types = types_of(method.counters);
    job_.sink.make_room(std::min(n, slots_of(method, device_)));
    const Trace trace = hooks_of(method, types);
    Call call = plan_groups(job_.rows.algorithm(), trace, n, method, types, device_, job_.site);
    submit(executor_of(trace), call);
    if (method.direct) return 0;
    GroupOutcome outcome = {};
    read_bytes(call.storage(group_outcome), 0, &outcome, sizeof outcome, job_.site);
    return outcome.overflowed != 0 ? Tried() : outcome.groups;
  }

  const GroupJob& job_;
  const DeviceTraits& device_;
  KeyCode code_;
  Trace operator_;
};

}  // namespace

std::size_t fold_groups(const GroupJob& job) {
  Tried groups;
  fit_to_kernels(traits_of(job.executor), [&](const DeviceTraits& device) {
    const GroupFolder folder(job, device);
    groups = device.gpu ? folder.on_gpu() : folder.on_cpu();
  });
  return groups ? *groups : fold_groups_by_sorting(job);
}

std::pair<Span, Span> run_group_by(const AnyRange& keys, const AnyRange& values,
                                   const AnyFunction& combine, CallSite site) {
  const Rows rows("group_by", keys, &values);
  const Executor executor = rows.executor();
  Span found, totals;
  const auto make_room = [&](std::size_t most) {
    found = allocate_span(executor, keys.type(), most);
    totals = allocate_span(executor, values.type(), most);
  };
  const auto emit = [&](const IndexValue& position, Leaves key, Leaves total) {
    store_to(found, term(position), key);
    store_to(totals, term(position), total);
  };
  if (rows.size() == 0) make_room(0);
  const std::size_t groups =
      rows.size() == 0 ? 0 : fold_groups({executor, rows, combine, {make_room, emit}, site});
  return {subspan(found, 0, groups), subspan(totals, 0, groups)};
}

void run_reduce_by_index(const AnyRange& indices, const AnyRange& values, const AnyRange& out,
                         const AnyFunction& combine, CallSite site) {
  const Rows rows("reduce_by_index", indices, &values, out.size());
  if (rows.size() == 0 || out.size() == 0) return;
  const auto emit = [&](const IndexValue&, Leaves key, Leaves total) {
    const auto index = from_term<IndexValue>(convert(key[0], Kind::i64));
    out.store(index, result_of(combine, leaves_at(out, index), total));
  };
  const auto no_room = [](std::size_t) {};
  const auto all = [&](const IndexValue& i, std::span<Term> leaves) {
    copy_terms(rows.load(i).value, leaves);
  };
  const Executor executor = executor_of(AnyRange::source(values.type(), rows.size(), all), out);
  fold_groups({executor, rows, combine, {no_room, emit}, site});
}

}  // namespace kiln::detail
