// The choices that make up a random program. They are passed down by value, so each run of a body,
// on any path, makes the same ones.
#pragma once

#include <cstdint>

namespace kiln::test {

class Choices {
 public:
  explicit Choices(std::uint64_t state) : state_(state) {}

  int below(int n) {
    state_ = (state_ ^ state_ >> 29) * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>((state_ >> 33) % n);
  }
  Choices fork() { return Choices(below(INT32_MAX)); }

 private:
  std::uint64_t state_;
};

}  // namespace kiln::test
