// Finds out whether the process's memory is limited, and how much of it is left.
#include "runtime/ocl/host_room.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "core/system.hpp"
#include "runtime/ocl/driver.hpp"

namespace kiln::ocl::detail {
namespace {

namespace os = kiln::detail::os;

// For the driver's commands, and for compiling a kernel that is already queued.
constexpr std::size_t driver_reserve = std::size_t{32} << 20;

// What the program has freed may stay in its heap, where the system does not see it.
bool heap_has_room(std::size_t bytes) {
  constexpr std::size_t piece = std::size_t{1} << 20;
  void* chain = nullptr;  // Each piece points to the one before.
  std::size_t found = 0;
  for (; found < bytes; found += piece) {
    void* const next = std::malloc(piece);
    if (next == nullptr) break;
    *static_cast<void* volatile*>(next) = std::exchange(chain, next);
  }
  while (chain != nullptr) std::free(std::exchange(chain, *static_cast<void* volatile*>(chain)));
  return found >= bytes;
}

}  // namespace

bool host_has_room(std::size_t bytes) {
  return bytes == 0 || !os::memory_is_limited() || os::can_map(bytes) || heap_has_room(bytes);
}

HostRoom::HostRoom(const Context& context) {
  if (!os::memory_is_limited()) return;
  const Device device = context.devices().at(0);
  const Driver driver = driver_of(device);
  limited_ = device.type() == DeviceType::cpu || driver == Driver::oclgrind;
  // PoCL otherwise allocates when a command first uses the object, and aborts if it cannot.
  lazy_ = limited_ && driver == Driver::pocl;
}

cl_mem_flags HostRoom::eager(cl_mem_flags flags) const {
  return lazy_ && (flags & CL_MEM_USE_HOST_PTR) == 0 ? flags | CL_MEM_ALLOC_HOST_PTR : flags;
}

void HostRoom::check_reserve() const {
  if (!limited_ || host_has_room(driver_reserve)) return;
  throw OutOfMemoryError(
      fmt::format("The limit on this process's memory would leave the driver less than the {} MiB "
                  "that it needs.",
                  driver_reserve >> 20));
}

}  // namespace kiln::ocl::detail
