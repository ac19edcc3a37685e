// Hashes with xxHash.
#include "runtime/exec/digest.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL  // So that users of a static Kiln need not link xxHash.
#include <xxhash.h>

#include <vector>

namespace kiln::detail {

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Digest digest_of(std::initializer_list<std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  hashes.reserve(parts.size());
  for (const std::string_view part : parts) {
    hashes.push_back(XXH3_128bits(part.data(), part.size()));
  }
  const XXH128_hash_t all = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  return {all.high64, all.low64};
}

Digest digest_of_bytes(const void* data, std::size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(data, size);
  return {hash.high64, hash.low64};
}

}  // namespace kiln::detail
