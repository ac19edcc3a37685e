// Allocates, slices and moves runs of elements.
#include <kiln/engine/span.hpp>

#include <fmt/core.h>

#include <limits>

#include <kiln/core/error.hpp>
#include <kiln/dsl/reference.hpp>

#include "dsl/recording.hpp"
#include "dsl/resources.hpp"

namespace kiln::detail {
namespace {

std::size_t bytes_of(const Type& type, std::size_t count) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / type.size) {
    throw OutOfMemoryError(
        fmt::format("No memory can hold {} elements of {} bytes. Is the size a negative number?",
                    count, type.size));
  }
  return count * type.size;
}

}  // namespace

Span allocate_span(const Executor& executor, const Type& type, std::size_t count) {
  return {allocate(executor, bytes_of(type, count)), 0, count, &type};
}

Span adopt_span(const Executor& executor, const Type& type, _cl_mem* memory, std::size_t count,
                Access access) {
  return {adopt(executor, memory, bytes_of(type, count), {}, access), 0, count, &type};
}

Span subspan(const Span& span, std::size_t first, std::size_t count) {
  if (first > span.count || count > span.count - first) {
    throw UsageError(
        count == 1 ? fmt::format("Index {} is out of range for {} elements.", first, span.count)
                   : fmt::format("{} elements from index {} do not lie within the {} that there "
                                 "are. A slice takes a start and a count, not an end.",
                                 count, first, span.count));
  }
  return {span.storage, span.first + first, count, span.type};
}

Executor& executor_of(const Span& span) {
  return span.storage ? executor_of(*span.storage) : default_executor();
}

void write_span(const Span& to, const void* source, CallSite site) {
  if (to.count != 0) write_bytes(*to.storage, to.byte_offset(), source, to.bytes(), site);
}

void read_span(const Span& from, void* target, CallSite site) {
  if (from.count != 0) read_bytes(*from.storage, from.byte_offset(), target, from.bytes(), site);
}

void copy_span(const Span& from, const Span& to, CallSite site) {
  require_same_size("copy", from.count, to.count);
  if (from.count == 0) return;
  copy_bytes(*from.storage, from.byte_offset(), *to.storage, to.byte_offset(), from.bytes(), site);
}

std::shared_ptr<void> map_span(const Span& span, Access access, CallSite site) {
  if (span.count == 0) return nullptr;
  return map_bytes(*span.storage, span.byte_offset(), span.bytes(), host_reads(access),
                   host_writes(access), site);
}

void refuse_sizes(const char* what, std::size_t first, std::size_t second) {
  throw UsageError(fmt::format(
      "{} needs ranges of one size, but got {} and {} elements. An output is never resized: make "
      "it with the right size, or work on a part with slice(first, count).",
      what, first, second));
}

static void fetch_bytes(void* storage, std::size_t offset, void* target, std::size_t bytes) {
  read_bytes(*static_cast<Storage*>(storage), offset, target, bytes);
}

ResourceId use_span(const Span& span, bool output) {
  Resource resource = {.type = span.type,
                       .first = span.first,
                       .count = span.count,
                       .fetch = fetch_bytes,
                       .output = output};
  // Most uses are not the first, and need not share the storage once more.
  if (active_recording != nullptr) {
    if (const auto known = find_resource(*active_recording, span.storage.get(), resource)) {
      return *known;
    }
  }
  resource.owner = span.storage;
  return use_resource(std::move(resource));
}

Place host_place(const Span& span, Access access, const Term& index, std::span<Term> leaves) {
  const Span element = subspan(span, host_index(index, span.count), 1);
  if (!leaves.empty()) {
    if (!host_reads(access)) {
      throw UsageError("The lambda runs on the host, which may not read this buffer.");
    }
    std::vector<std::byte> bytes(span.type->size);
    read_span(element, bytes.data());
    read_leaves(leaves, *span.type, bytes.data());
  }
  const auto write = [](void* storage, std::size_t offset, const void* source, std::size_t bytes) {
    write_bytes(*static_cast<Storage*>(storage), offset, source, bytes);
  };
  const auto refuse = [](void*, std::size_t, const void*, std::size_t) {
    throw UsageError("The lambda runs on the host, which may not write this buffer.");
  };
  return {.type = span.type,
          .owner = span.storage,
          .offset = element.byte_offset(),
          .read = fetch_bytes,
          .write = host_writes(access) ? +write : +refuse};
}

}  // namespace kiln::detail
