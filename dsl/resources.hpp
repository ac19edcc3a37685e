// Decides when two uses of memory name one resource.
#pragma once

#include <optional>

#include "dsl/recording.hpp"

namespace kiln::detail {

/// The resource of `owner` that is otherwise as `wanted`, whose own owner may be left empty.
inline std::optional<ResourceId> find_resource(const Recording& r, const void* owner,
                                               const Resource& wanted) {
  if (wanted.distinct) return std::nullopt;
  for (std::size_t k = 0; k < r.resources.size(); ++k) {
    const Resource& known = r.resources[k];
    if (known.owner.get() == owner && known.first == wanted.first && known.count == wanted.count &&
        known.type == wanted.type && known.output == wanted.output && known.space == wanted.space &&
        !known.distinct) {
      return ResourceId{static_cast<std::uint32_t>(k), current_activation()};
    }
  }
  return std::nullopt;
}

}  // namespace kiln::detail
