// Keeps lowered code by the digest of its tape.
#include "engine/lowered_code.hpp"

#include <map>
#include <mutex>

#include "dsl/passes.hpp"
#include "engine/program_key.hpp"

namespace kiln::detail {

std::shared_ptr<const Code> lowered_code(const Recording& recording) {
  constexpr std::size_t most_remembered_codes = 1024;
  struct Codes {
    std::mutex mutex;
    std::map<Digest, std::shared_ptr<const Code>> by_digest;
  };
  static Codes& codes = *new Codes;
  const Digest digest = digest_of_code(recording);
  const std::lock_guard lock(codes.mutex);
  if (const auto known = codes.by_digest.find(digest); known != codes.by_digest.end())
    return known->second;
  if (codes.by_digest.size() == most_remembered_codes) codes.by_digest.clear();
  auto code = std::make_shared<const Code>(lower(recording, recording.hooks[0], {}));
  return codes.by_digest[digest] = std::move(code);
}

}  // namespace kiln::detail
