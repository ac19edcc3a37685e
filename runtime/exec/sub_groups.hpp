// The names under which drivers offer sub-groups with a shuffle.
#pragma once

#include <string_view>
#include <vector>

#include <kiln/ocl/device.hpp>

namespace kiln::detail {

struct SubGroups {
  std::string_view name;
  /// Defines KILN_SHUFFLE_WORD(word, lane), unless the compiler turns out to lack it.
  std::string_view preamble;
  /// The build options under which the compiler declares the functions of sub-groups.
  std::string_view options;
};

/// All that the device has, the best first.
std::vector<SubGroups> sub_groups_of(const ocl::Device& device);

}  // namespace kiln::detail
