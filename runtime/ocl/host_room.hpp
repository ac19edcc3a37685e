// Guards for a process whose memory is limited, as by `ulimit -v`. A CPU's driver takes its buffers
// from that memory, and may abort if it cannot get the little that it needs for itself.
#pragma once

#include <cstddef>

#include <kiln/ocl/context.hpp>

#include "runtime/ocl/api.hpp"

namespace kiln::ocl::detail {

/// Whether the process could allocate `bytes` more. Without a limit, it is taken to be so.
bool host_has_room(std::size_t bytes);

/// Comes around the making of a memory object.
class HostRoom {
 public:
  explicit HostRoom(const Context& context);

  /// Adds to the flags of an object with memory of its own what makes the driver allocate at once.
  [[nodiscard]] cl_mem_flags eager(cl_mem_flags flags) const;
  /// Throws `OutOfMemoryError` if the new object has left the driver too little.
  void check_reserve() const;

 private:
  bool limited_ = false;  ///< Whether the object is taken from limited host memory.
  bool lazy_ = false;
};

}  // namespace kiln::ocl::detail
