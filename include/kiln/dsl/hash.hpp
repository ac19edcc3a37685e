// kiln::hash, for keys of any element type.
#pragma once

#include <cstdint>
#include <span>

#include <kiln/dsl/value.hpp>

namespace kiln {
namespace detail {

/// The bits that `x` has as a key, as an unsigned number of 32 bits or, for 8 bytes, of 64. The two
/// zeros have the same, and so have all NaNs.
Term key_bits(const Term& x);
/// How many of those bits can be set.
constexpr std::size_t key_width(Kind kind) { return kind == Kind::boolean ? 1 : 8 * size_of(kind); }

Term hash_of(std::span<const Term> key);

struct Hash {
  template <Operand X>
  Result<std::uint64_t, X> operator()(const X& key) const {
    return from_term<Result<std::uint64_t, X>>(hash_of(terms<ElementOf<X>>(key)));
  }
};

}  // namespace detail

/// 64 bits, each of which depends on every scalar of the key. It is the same on the host and on
/// every device, and for keys that a `HashMap` takes as equal. It is not cryptographic.
inline constexpr detail::Hash hash;

}  // namespace kiln
