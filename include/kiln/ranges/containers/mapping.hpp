// A buffer's elements, shown to the host.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace kiln {

/// A contiguous host range. The device sees its changes, and may use the buffer again, once it is
/// destroyed.
template <class T>
class Mapping {
 public:
  /// Not public: the entry for `map()`.
  Mapping(std::shared_ptr<void> memory, std::size_t count)
      : memory_(std::move(memory)), count_(count) {}
  Mapping(Mapping&&) noexcept = default;
  Mapping& operator=(Mapping&&) noexcept = default;

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return memory_ ? count_ : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t count_;
};

}  // namespace kiln
