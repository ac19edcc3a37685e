// The memory behind local and private arrays.
#include <kiln/dsl/array.hpp>

#include <fmt/core.h>

#include <cstring>

#include "dsl/recording.hpp"

namespace kiln::detail {

ArrayMemory::ArrayMemory(Resource::Space space, const Type& type, std::size_t count) {
  const bool is_private = space == Resource::Space::private_array;
  if (is_private && count > max_private_bytes / type.size) {
    refuse(fmt::format("A private array holds at most {} bytes, not {} elements of {}. Give each "
                       "item a part of a buffer instead.",
                       max_private_bytes, count, type.size)
               .c_str());
  }
  if (tracing() || !is_private) {
    resource_ = declare_array(space, type, count);
  } else {
    host_type_ = &type;
    host_count_ = count;
    host_bytes_ = std::make_shared<std::byte[]>(count * type.size);
  }
}

Place ArrayMemory::reach(const Term& index, CallSite site, std::span<Term> leaves) const {
  if (host_type_ == nullptr) {
    Place place = locate(resource_, index, site);
    load(place, leaves);
    return place;
  }
  if (tracing()) refuse("Declare a kiln::PrivateArray inside the lambda that uses it.");
  const std::size_t offset = host_index(index, host_count_) * host_type_->size;
  read_leaves(leaves, *host_type_, host_bytes_.get() + offset);
  return {.type = host_type_,
          .owner = host_bytes_,
          .offset = offset,
          .read =
              [](void* bytes, std::size_t at, void* target, std::size_t size) {
                std::memcpy(target, static_cast<const std::byte*>(bytes) + at, size);
              },
          .write =
              [](void* bytes, std::size_t at, const void* source, std::size_t size) {
                std::memcpy(static_cast<std::byte*>(bytes) + at, source, size);
              }};
}

}  // namespace kiln::detail
