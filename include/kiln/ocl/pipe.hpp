// A pipe: a queue of packets from one kernel to another.
#pragma once

#include <kiln/ocl/memory.hpp>

namespace kiln::ocl {

/// A pipe whose packets are bytes. Needs `Capability::pipes`.
class RawPipe : public Memory, public detail::FromNative<RawPipe, _cl_mem> {
 public:
  using Memory::Memory;
  RawPipe(const Context& context, std::uint32_t packet_bytes, std::uint32_t capacity);

  using Memory::info;
  template <class T>
  [[nodiscard]] T info(pipe_info::Key<T> key) const {
    return detail::decode<T>(query(key.id, key.since));
  }

 private:
  [[nodiscard]] detail::Answer query(std::uint32_t id, Version since) const;
};

/// A pipe that holds up to `capacity` packets of type `T`.
template <Plain T>
class Pipe : public RawPipe {
 public:
  using value_type = T;

  Pipe() = default;
  Pipe(const Context& context, std::uint32_t capacity) : RawPipe(context, sizeof(T), capacity) {}
};

}  // namespace kiln::ocl
