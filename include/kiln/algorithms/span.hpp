// A run of elements in device memory, with its type erased.
#pragma once

#include <cstddef>

#include <kiln/core/type.hpp>
#include <kiln/exec/storage.hpp>

namespace kiln::detail {

struct Span {
  StorageHandle storage;
  std::size_t first = 0;  ///< In elements.
  std::size_t count = 0;
  const Type* type = nullptr;

  [[nodiscard]] std::size_t byte_offset() const { return first * type->size; }
  [[nodiscard]] std::size_t bytes() const { return count * type->size; }
};

}  // namespace kiln::detail
