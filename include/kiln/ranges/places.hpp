// Where the elements of an output lie, for algorithms that write twice or to several outputs.
#pragma once

#include <cstddef>

#include <kiln/ranges/containers/buffer.hpp>

namespace kiln::detail {

/// The first `count` elements of an output.
struct Written {
  const AnyRange& range;
  std::size_t count;
};

/// When two outputs may name one element, since both would write the same to it.
enum class Sharing {
  never,
  at_one_index,  ///< Their elements move together.
  in_pairs,      ///< They exchange their elements.
};

/// Throws if two outputs name one element. This is known without the device where both go through
/// memory in even steps. Others are tested only if `ask_device`, which waits.
void require_apart(const char* algorithm, const Written& first, const Written& second,
                   Sharing sharing = Sharing::never, bool ask_device = false,
                   CallSite site = CallSite::unknown());

/// Whether writing these ranges may change where their elements lie, as in `a | gather(a)`.
bool moves_when_written(const AnyRange& range, const AnyRange* other = nullptr);

/// Whether any hook reads an element of `span`.
bool reads_from(const Trace& trace, const Span& span);

/// Calls `change` on a copy of `range`, and writes that back in one step.
void change_copy(const AnyRange& range, CallSite site, FunctionRef<void(const Span&)> change);

}  // namespace kiln::detail
