// What folds and products call in place of their own work, while this thread has a `watcher()`.
#pragma once

#include <kiln/algorithms/axis.hpp>

#include "runtime/exec/watcher.hpp"

namespace kiln::detail::contraction {
class Product;
}

namespace kiln::detail::gradient {

Span watch_reduce(const AnyRange& in, const AnyFunction& combine, const AnyFunction& finish,
                  bool commutative, CallSite site);
void watch_axis_reduce(const Executor& executor, const Lines& lines, const Fold& fold);
/// `lines` is null for a scan of the whole range.
void watch_scan(const Lines* lines, const Fold& fold, ScanForm form);
/// `result` is all of a new buffer.
void watch_product(const contraction::Product& product, const Executor& executor,
                   const Span& result);

}  // namespace kiln::detail::gradient
