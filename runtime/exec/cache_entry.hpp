// The format of one entry of the disk cache.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/exec/digest.hpp"
#include "runtime/exec/signature.hpp"

namespace kiln::detail {

struct CacheEntry {
  std::string binary;
  /// Kept here because drivers promise to describe only the kernels that they built from source.
  std::vector<KernelSignature> signatures;

  friend bool operator==(const CacheEntry&, const CacheEntry&) = default;
};

/// A checksum over the key and the body, then the body.
std::string encode_entry(const Digest& key, const CacheEntry& entry);

/// Nothing, unless `bytes` is a whole entry that was made for `key`.
std::optional<CacheEntry> decode_entry(const Digest& key, std::string_view bytes);

}  // namespace kiln::detail
