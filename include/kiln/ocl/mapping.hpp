// Device memory that the host sees for the length of a scope.
#pragma once

#include <kiln/ocl/event.hpp>
#include <kiln/ocl/svm.hpp>

namespace kiln::ocl {

/// Mapped bytes. It keeps its queue and memory alive, and queues the unmap when it is destroyed.
class RawMapping {
 public:
  RawMapping() = default;
  RawMapping(RawMapping&& other) noexcept : state_(std::exchange(other.state_, {})) {}
  RawMapping& operator=(RawMapping other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~RawMapping();

  [[nodiscard]] void* data() const noexcept { return state_.data; }
  /// From the first mapped byte to the last.
  [[nodiscard]] std::size_t bytes() const noexcept { return state_.bytes; }
  /// For an image: the bytes from one row, and from one slice or layer, to the next.
  [[nodiscard]] std::size_t row_pitch() const noexcept { return state_.row_pitch; }
  [[nodiscard]] std::size_t slice_pitch() const noexcept { return state_.slice_pitch; }
  /// The map command. After a map that did not block, wait for it before touching the bytes.
  [[nodiscard]] const Event& event() const noexcept { return state_.event; }

  /// Ends the mapping now, and gives the event that an out-of-order queue needs.
  Event unmap(WaitList wait = {});

 private:
  friend class Queue;

  struct State {
    Handle<_cl_command_queue> queue;
    Memory memory;
    SvmMemory svm;
    Event event;
    void* data = nullptr;
    std::size_t bytes = 0;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
  };
  State state_;
};

/// Mapped elements, as a contiguous range.
template <class T>
class Mapping : public RawMapping {
 public:
  Mapping() = default;
  explicit Mapping(RawMapping raw) noexcept : RawMapping(std::move(raw)) {}

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(RawMapping::data()); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes() / sizeof(T); }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t i) const noexcept { return data()[i]; }
};

}  // namespace kiln::ocl
