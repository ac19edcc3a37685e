// Keys beside their values, as tables, groups and joins take them.
#pragma once

#include <optional>

#include "ranges/hooks.hpp"

namespace kiln::detail {

/// Either range may be filtered, and a row then counts if both keep it. It refers to the ranges.
class Rows {
 public:
  struct Row {
    Value<bool> kept;
    LeafList key;
    LeafList value;
  };

  struct Stored {
    Span keys;
    Span values;  ///< Without a type if there are none.
  };

  /// `values` may be null. With `places`, the keys are indices as 64-bit unsigned numbers, and only
  /// those below it count.
  Rows(const char* algorithm, const AnyRange& keys, const AnyRange* values,
       std::optional<std::size_t> places = {});

  [[nodiscard]] const char* algorithm() const { return algorithm_; }
  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] const Type& key_type() const;
  [[nodiscard]] const Type& value_type() const { return values_->type(); }
  [[nodiscard]] std::optional<std::size_t> places() const { return places_; }
  /// Whether the keys are indices of at most `KeyCode::word_bits` bits, and are loaded in 32.
  [[nodiscard]] bool has_short_indices() const;
  [[nodiscard]] bool filtered() const;
  [[nodiscard]] Executor executor() const;

  /// In a trace.
  [[nodiscard]] Row load(const IndexValue& i) const;

  /// The rows that count, side by side. Unless they are wanted `fresh`, contiguous ones stay put.
  [[nodiscard]] Stored stored(const Executor& executor, bool fresh, CallSite site) const;

  /// About how many keys differ, by HyperLogLog, in one pass. The standard error is 3%. It waits.
  [[nodiscard]] std::size_t estimate_keys(const Executor& executor, CallSite site) const;

 private:
  const char* algorithm_;
  const AnyRange& keys_;
  const AnyRange* values_;
  std::optional<std::size_t> places_;
};

}  // namespace kiln::detail
