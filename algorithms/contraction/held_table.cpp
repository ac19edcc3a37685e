// Holds a table and its reduction, and the storage that they touch.
#include "algorithms/contraction/held_table.hpp"

#include <kiln/engine/holding.hpp>

#include "algorithms/contraction/all_pairs.hpp"
#include "algorithms/fusion/thread_work.hpp"
#include "core/scoped_value.hpp"
#include "dsl/recording.hpp"
#include "engine/overlap.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/best_effort.hpp"
#include "runtime/exec/storage_state.hpp"

namespace kiln::detail::contraction {
namespace {

using Functions = SmallVector<const Captured*, 6>;

Captured capture_store(const AnyRange& out) {
  const std::array<const Type*, 2> parameters = {nullptr, &out.type()};
  const auto store = [&](Leaves arguments, std::span<Term>) {
    out.store(from_term<IndexValue>(arguments[0]), arguments.subspan(1));
  };
  return Captured(AnyFunction::on_leaves(nullptr, parameters, store));
}

void for_each_buffer(const Functions& functions, FunctionRef<void(Storage&, bool written)> visit) {
  for (const Captured* function : functions) {
    for (const Resource& r : function->recording().resources) {
      if (r.space == Resource::Space::global) visit(*storage_of(r), r.written);
    }
  }
}

// Whether all that a function reaches of `table` is the whole element at `index`, a node of its
// tape.
bool keeps_to_element(const Captured& function, const Span& table, Id index) {
  const Recording& recording = function.recording();
  bool any = false;
  for (const Node& node : recording.tape) {
    if (!touches_memory(node.op)) continue;
    const Resource& r = recording.resources[resource_of(node)];
    if (r.owner != table.storage) continue;
    const Node& at = recording.tape[node.in[0]];
    if ((at.op == Op::bound ? at.in[0] : node.in[0]) != index || r.first != table.first ||
        r.type != table.type) {
      return false;
    }
    any = true;
  }
  return any;
}

// A reduction along an axis of the table. Its load takes the coordinates of its lines.
struct HeldReduction {
  [[nodiscard]] Functions functions() const { return {&load, &combine, &store}; }

  ExtentList extents;
  std::size_t axis;
  Captured load, combine, store;
  CallSite site;
};

struct Table {
  [[nodiscard]] Functions functions() const {
    Functions all = reduction ? reduction->functions() : Functions{};
    all.insert(all.end(), {pairs.functions()[0], pairs.functions()[1], &store});
    return all;
  }

  [[nodiscard]] bool is_seen_elsewhere() const {
    decltype(span.storage.use_count()) own = 1;
    for_each_buffer(functions(),
                    [&](Storage& s, bool) { own += &s == span.storage.get() ? 1 : 0; });
    return span.storage.use_count() > own;
  }

  void queue(const Contraction& job) const {
    const auto store_total = [&](const IndexValue& i, Leaves total) {
      store(LeafList(std::array{term(i)}, total), {});
    };
    const bool stored = is_seen_elsewhere();
    if (stored) run(executor, job, AnyRange::sink(job.total(), span.count, store_total));
    if (!reduction) return;
    const Lines lines({reduction->extents.data(), reduction->extents.size()},
                      Axis(reduction->axis));
    const auto load_with = [&](const IndexValue& i, std::span<Term> result,
                               const Captured::Changes& changes) {
      SmallVector<Term, 6> at(lines.extents.size());
      coordinates_of(term(i), lines.extents, {at.data(), at.size()});
      reduction->load({at.data(), at.size()}, result, changes);
    };
    const auto load = [&](const IndexValue& i, std::span<Term> result) {
      load_with(i, result, {});
    };
    const auto candidate = [&](const IndexValue& i, Leaves total, std::span<Term> result) {
      LeafList element(*span.type);
      const Captured::Changes in_passing = {.storage = span.storage.get(), .element = element};
      store(LeafList(std::array{term(i)}, total), {}, in_passing);
      load_with(i, result, in_passing);
    };
    const auto store_line = [&](const IndexValue& i, Leaves best) {
      reduction->store(LeafList(std::array{term(i)}, best), {});
    };
    const Type& best = *reduction->load.result();
    const Fold fold = {AnyRange::source(best, span.count, load),
                       AnyRange::sink(best, lines.count(), store_line),
                       reduction->combine.function(),
                       FoldOrder::any,
                       nullptr,
                       reduction->site};
    stored ? run_axis_reduce(executor, lines, fold)
           : run(executor, job, FusedReduction{lines, candidate, fold});
  }

  Executor executor;
  AllPairs pairs;
  Captured store;
  Span span;
  std::optional<HeldReduction> reduction = {};
};

// A thread borrows one for the length of a scope.
class HeldTable final : public fusion::ThreadWork {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    belong_to_this_thread();
  }

  std::exception_ptr close() noexcept {
    const std::lock_guard lock(mutex_);
    return flush_at_end();
  }

  bool hold(Table&& table) {
    run(true);
    settle(table.functions());
    const std::lock_guard lock(mutex_);
    if (!take(table.functions())) return false;
    executor_state_ = &table.executor.detail_state();
    table_.emplace(std::move(table));
    return true;
  }

  // The table, if a reduction over these lines can join it.
  std::optional<Span> offer(const Executor& executor, const Lines& lines, const Fold& fold) {
    const std::lock_guard lock(mutex_);
    if (!table_ || table_->reduction || table_->executor != executor) return std::nullopt;
    bool suits = false;
    table_->pairs.as_contraction(
        [&](const Contraction& job) { suits = joins(executor, job, lines, fold); });
    return suits ? std::optional(table_->span) : std::nullopt;
  }

  bool join(HeldReduction&& reduction) {
    settle(reduction.functions());
    const std::lock_guard lock(mutex_);
    if (!table_ || !take(reduction.functions())) return false;
    table_->reduction.emplace(std::move(reduction));
    return true;
  }

  HeldTable* next = nullptr;  // Among the spare ones.

 private:
  // Before this is locked, since another thread's work may be waiting for that.
  void settle(const Functions& functions) {
    for_each_buffer(functions, [&](Storage& storage, bool) {
      if (HeldWork* const other = storage.holder(); other != nullptr && other != this)
        other->run(true);
    });
  }

  bool take(const Functions& functions) {
    const std::size_t before = held_.size();
    bool all = true;
    for_each_buffer(functions, [&](Storage& storage, bool) {
      if (!all || storage.holder() == this) return;
      held_.push_back(&storage);
      all = storage.hold_for(*this);
      if (!all) held_.pop_back();
    });
    if (!all) release_from(before);
    return all;
  }

  void release_from(std::size_t first) {
    for (; held_.size() > first; held_.pop_back()) held_.back()->release_hold();
  }

  void flush_all() override {
    if (!table_) return;
    const ScopedValue running(running_work, this);
    struct Flushing {
      HeldTable& work;
      ~Flushing() {
        work.release_from(0);
        work.executor_state_ = nullptr;
        work.table_.reset();
      }
    } const flushing{*this};
    const NotHolding at_once;
    const NotTracing outside;
    try {
      table_->pairs.as_contraction([&](const Contraction& job) { table_->queue(job); });
    } catch (...) {
      for_each_buffer(table_->functions(), [](Storage& storage, bool written) {
        if (written) best_effort([&] { storage.fail_next_use(std::current_exception()); });
      });
      throw;
    }
  }

  std::optional<Table> table_;
  std::vector<Storage*> held_;  // The table's functions keep them alive.
};

constinit thread_local HeldTable* open_table = nullptr;

HeldTable& table_of_thread() {
  if (open_table != nullptr) return *open_table;
  open_table = &fusion::Spares<HeldTable>::borrow();
  open_table->open();
  return *open_table;
}

}  // namespace

bool try_to_hold_table(const Executor& executor, const AllPairs& pairs, const AnyRange& out) {
  if (!holding_calls || executor.detail_state().adopted_queue) return false;
  const Captured store = capture_store(out);
  const Recording& recording = store.recording();
  const auto output = std::ranges::find_if(recording.resources, &Resource::written);
  if (!store.is_plain() || std::ranges::count_if(recording.resources, &Resource::written) != 1)
    return false;
  const Span table = span_of(*output);
  const auto index = static_cast<Id>(std::ranges::find(recording.tape, Op::index, &Node::op) -
                                     recording.tape.begin());
  return table.storage->deferred() && keeps_to_element(store, table, index) &&
         table_of_thread().hold({executor, pairs, store, table});
}

bool try_to_join_held_table(const Executor& executor, const Lines& lines, const Fold& fold) {
  if (!holding_calls || open_table == nullptr) return false;
  const std::optional<Span> table = open_table->offer(executor, lines, fold);
  if (!table) return false;
  Id index = 0;
  const auto load = [&](Leaves at, std::span<Term> value) {
    const Term i = flat_index(at, lines.extents);
    if (index == 0) index = i.node;
    fold.in.load(from_term<IndexValue>(i), value);
  };
  const SmallVector<const Type*, 6> indices(lines.extents.size());
  HeldReduction reduction = {
      {lines.extents.begin(), lines.extents.end()},
      lines.axis,
      Captured(AnyFunction::on_leaves(&fold.accumulator(), {indices.data(), indices.size()}, load)),
      Captured(fold.combine),
      capture_store(fold.out),
      fold.site};
  bool uses_table_elsewhere = false;
  for_each_buffer({&reduction.combine, &reduction.store}, [&](Storage& storage, bool) {
    uses_table_elsewhere = uses_table_elsewhere || &storage == table->storage.get();
  });
  return !uses_table_elsewhere && std::ranges::all_of(reduction.functions(), &Captured::is_plain) &&
         keeps_to_element(reduction.load, *table, index) && open_table->join(std::move(reduction));
}

std::exception_ptr close_held_table() noexcept {
  HeldTable* const table = std::exchange(open_table, nullptr);
  if (table == nullptr) return nullptr;
  std::exception_ptr error = table->close();
  fusion::Spares<HeldTable>::give_back(*table);
  return error;
}

}  // namespace kiln::detail::contraction
