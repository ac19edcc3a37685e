// Rows in buffers of their own, so that the tape sees their code and an algorithm need not.
#pragma once

#include <kiln/engine/elementwise.hpp>

#include "algorithms/tables/rows.hpp"

namespace kiln::detail::gradient {

/// Rows that a filter drops keep their places.
class StoredRows {
 public:
  /// As for `Rows`. It stores them in one watched call.
  StoredRows(const char* algorithm, const AnyRange& given_keys, const AnyRange* given_values,
             const Executor& executor, CallSite site)
      : keys(allocate_span(executor, given_keys.type(), given_keys.size())),
        kept_(allocate_span(executor, type_of<bool>(), keys.count)) {
    const Rows rows(algorithm, given_keys, given_values);
    if (given_values != nullptr) values = allocate_span(executor, rows.value_type(), keys.count);
    const auto store = [&](const IndexValue& i) {
      const Rows::Row row = rows.load(i);
      store_to(keys, term(i), row.key);
      if (given_values != nullptr) store_to(values, term(i), row.value);
      store_to(kept_, term(i), std::array{term(row.kept)});
    };
    for_each_index(keys.count, store, site);
  }

  /// It refers to this.
  [[nodiscard]] AnyRange kept_keys() const {
    return AnyRange::filtered_source(*keys.type, keys.count, *this);
  }

  /// In a trace, loads a key, and returns whether its row counts.
  Term operator()(const IndexValue& i, std::span<Term> key) const {
    AnyRange(keys).load(i, key);
    return leaves_at(AnyRange(kept_), i)[0];
  }

  Span keys;
  Span values;

 private:
  Span kept_;
};

}  // namespace kiln::detail::gradient
