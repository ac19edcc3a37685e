// The lowered code of a traced function, for algorithms that read what it does.
#pragma once

#include <memory>

#include "dsl/recording.hpp"

namespace kiln::detail {

/// Of the first hook. Recordings that differ only in their numbers and buffers share it.
std::shared_ptr<const Code> lowered_code(const Recording& recording);

}  // namespace kiln::detail
