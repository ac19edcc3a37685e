// The objects that stand for elements in memory.
#pragma once

#include <cstddef>
#include <vector>

#include <kiln/dsl/memory.hpp>

namespace kiln::detail {

/// Memory that is given back in the reverse order of its taking, and never moves.
class ElementStack {
 public:
  struct Mark {
    std::size_t block = 0;
    std::size_t used = 0;
  };

  void* take(std::size_t bytes);
  [[nodiscard]] Mark mark() const { return top_; }
  void rewind(Mark mark) { top_ = mark; }
  /// Keeps one block, so that a warm trace allocates nothing.
  void clear();

 private:
  std::vector<std::vector<std::byte>> blocks_;
  Mark top_;
};

/// Writes one scalar of the element at a host's `place`.
void store_on_host(const Place& place, std::size_t leaf, const Term& value);

struct Recording;

/// Throws if a kernel's only work is to change copies of elements.
void require_effect(const Recording& recording);

}  // namespace kiln::detail
