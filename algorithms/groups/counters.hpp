// Turns an operator that folds each scalar by itself into one on unsigned counters, which start at
// zero and which the hardware's atomics can update.
#pragma once

#include <optional>
#include <vector>

#include "ranges/hooks.hpp"
#include "runtime/exec/device_traits.hpp"

namespace kiln::detail {

/// A total as one counter for each of its scalars. A sum of floats is kept as a double, so that a
/// chain of any length is accurate. A minimum is the maximum of complements, and an "and" their
/// "or".
class Counters {
 public:
  /// In the order of gpu_atomic.cl's cases.
  enum class Update : std::uint8_t { add, add_real, max, bit_or, bit_xor };
  static constexpr std::size_t update_bits = 3;

  /// None if `combine` does anything else, or if the device lacks the doubles that it needs.
  static std::optional<Counters> of(const Trace& combine, const DeviceTraits& device);

  /// An array of the counters.
  [[nodiscard]] const Type& type() const;
  [[nodiscard]] bool wide() const { return kind_ == Kind::u64; }
  [[nodiscard]] bool adds_reals() const;
  /// The update of each, from the lowest bits up.
  [[nodiscard]] std::uint64_t updates() const;

  // These work in a trace.
  [[nodiscard]] LeafList encode(Leaves total) const;
  [[nodiscard]] LeafList decode(Leaves counters) const;
  [[nodiscard]] LeafList combine(Leaves a, Leaves b) const;

  struct Counter {
    Update update;
    bool complemented = false;
    bool skips_nans = false;
  };

 private:
  Counters(const Type& total, std::vector<Counter> counters);

  const Type* total_;
  std::vector<Counter> counters_;
  Kind kind_;
};

}  // namespace kiln::detail
