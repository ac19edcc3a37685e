// The 128-bit hash that names programs and guards cache entries.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace kiln::detail {

struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// 32 hexadecimal digits.
  [[nodiscard]] std::string hex() const;

  friend auto operator<=>(const Digest&, const Digest&) = default;
};

/// Moving a byte from one part to the next changes the result.
Digest digest_of(std::initializer_list<std::string_view> parts);
/// Quicker, for one part. Its results differ from those above.
Digest digest_of_bytes(const void* data, std::size_t size);

}  // namespace kiln::detail
