// Turns cache entries into bytes and back. Signatures are stored as JSON.
#include "runtime/exec/cache_entry.hpp"

#include <nlohmann/json.hpp>

namespace kiln::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type_name, address, access, qualifiers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSignature, name, described, parameters)

namespace {

// Being part of the checksum, a new name makes every older entry a miss.
constexpr std::string_view format_name = "kiln cache entry 1";

std::string checksum_line(const Digest& key, std::string_view body) {
  return digest_of({format_name, key.hex(), body}).hex() + '\n';
}

}  // namespace

std::string encode_entry(const Digest& key, const CacheEntry& entry) {
  const std::string body = nlohmann::json(entry.signatures)
                               .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) +
                           '\n' + entry.binary;
  return checksum_line(key, body) + body;
}

std::optional<CacheEntry> decode_entry(const Digest& key, std::string_view bytes) {
  const std::string_view body = bytes.substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(checksum_line(key, body))) return std::nullopt;
  const std::size_t end = body.find('\n');
  try {
    return CacheEntry{
        std::string(body.substr(end + 1)),
        nlohmann::json::parse(body.substr(0, end)).get<std::vector<KernelSignature>>()};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace kiln::detail
