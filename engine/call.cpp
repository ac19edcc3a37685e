// Keeps the list of a call's memories.
#include "engine/call.hpp"

#include "runtime/exec/workspace.hpp"

namespace kiln::detail {

MemoryId Call::add(CallMemory&& memory) {
  memories.push_back(std::move(memory));
  return {static_cast<std::int8_t>(memories.size() - 1)};
}

MemoryId Call::add(CallMemory::Use use, const Span& span) {
  return span.storage ? add({use, span.byte_offset(), span.bytes(), span.storage}) : MemoryId{};
}

MemoryId Call::scratch(std::size_t bytes, const void* initial) {
  if (bytes == 0) return {};
  return add({.use = CallMemory::Use::scratch, .bytes = bytes, .initial = initial});
}

MemoryId Call::workspace(std::string_view name) {
  return add({.use = CallMemory::Use::workspace, .bytes = workspace_bytes, .name = name});
}

}  // namespace kiln::detail
