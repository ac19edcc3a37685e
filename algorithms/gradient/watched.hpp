// What folds and products call in place of their own work, while this thread has a `watcher()`.
#pragma once

#include <optional>

#include <kiln/algorithms/axis.hpp>

#include "runtime/exec/watcher.hpp"

namespace kiln::detail {
struct ByKey;
struct Compaction;
}  // namespace kiln::detail

namespace kiln::detail::contraction {
class Product;
}

namespace kiln::detail::gradient {

/// Whether this thread has a watcher, and is outside `stop_gradient`.
bool is_followed();

Span watch_reduce(const AnyRange& in, const AnyFunction& combine, const AnyFunction& finish,
                  bool commutative, CallSite site);
void watch_axis_reduce(const Executor& executor, const Lines& lines, const Fold& fold);
/// `lines` is null for a scan of the whole range.
void watch_scan(const Lines* lines, const Fold& fold, ScanForm form);
/// This and the next return nothing if they have left the call to its caller.
std::optional<std::size_t> watch_by_key(const ByKey& job);
std::optional<std::size_t> watch_compaction(const Compaction& job, CallSite site);
/// `count` fills its second range from its first.
void watch_counts(const AnyRange& in, const AnyRange& counts,
                  FunctionRef<void(const AnyRange&, const AnyRange&)> count, CallSite site);
/// `result` is all of a new buffer.
void watch_product(const contraction::Product& product, const Executor& executor,
                   const Span& result);

}  // namespace kiln::detail::gradient
