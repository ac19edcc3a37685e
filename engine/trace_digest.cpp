// Hashes a trace.
#include <kiln/engine/trace_digest.hpp>

#include <boost/container_hash/hash.hpp>

#include "dsl/recording.hpp"

namespace kiln::detail {

std::uint64_t trace_digest(const Trace& trace) {
  const Recording& recording = trace.recording();
  std::size_t digest = 0;
  for (const Node& node : recording.tape) boost::hash_combine(digest, NodeHash{}(node));
  for (const Slot& slot : recording.slots) boost::hash_combine(digest, slot.bits);
  return digest;
}

}  // namespace kiln::detail
