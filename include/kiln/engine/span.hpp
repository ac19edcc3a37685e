// A run of elements in device memory, with its type erased.
#pragma once

#include <cstddef>

#include <kiln/core/type.hpp>
#include <kiln/dsl/memory.hpp>
#include <kiln/exec/storage.hpp>

namespace kiln::detail {

class Trace;

struct Span {
  StorageHandle storage;
  std::size_t first = 0;  ///< In elements.
  std::size_t count = 0;
  const Type* type = nullptr;

  [[nodiscard]] std::size_t byte_offset() const { return first * type->size; }
  [[nodiscard]] std::size_t bytes() const { return count * type->size; }
};

Span allocate_span(const Executor& executor, const Type& type, std::size_t count);
/// The first `count` elements of another library's memory.
Span adopt_span(const Executor& executor, const Type& type, _cl_mem* memory, std::size_t count,
                Access access);
/// Throws unless [first, first + count) lies within `span`.
Span subspan(const Span& span, std::size_t first, std::size_t count);
/// That of the storage, or the default one for a buffer that was moved from.
Executor& executor_of(const Span& span);
/// The executor of the trace's buffers, or the default one if it has none. Two throw.
Executor executor_of(const Trace& trace);

void write_span(const Span& to, const void* source, CallSite site = CallSite::unknown());
void read_span(const Span& from, void* target, CallSite site = CallSite::unknown());
void copy_span(const Span& from, const Span& to, CallSite site = CallSite::unknown());
std::shared_ptr<void> map_span(const Span& span, Access access, CallSite site);

/// Throws a `UsageError` that names `what` and both sizes.
[[noreturn]] void refuse_sizes(const char* what, std::size_t first, std::size_t second);

inline void require_same_size(const char* what, std::size_t first, std::size_t second) {
  if (first != second) refuse_sizes(what, first, second);
}

/// Makes `span` a resource of the current trace.
ResourceId use_span(const Span& span, bool output = false);
/// Reads the element at `index` for a lambda that runs on the host, and says where to store to it.
Place host_place(const Span& span, Access access, const Term& index, std::span<Term> leaves);

}  // namespace kiln::detail
