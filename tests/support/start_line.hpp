// Lets threads start at one moment. std::latch can lose a wake-up in MinGW's g++ 12.
#pragma once

#include <atomic>
#include <thread>

namespace kiln::test {

class StartLine {
 public:
  explicit StartLine(int threads) : missing_(threads) {}

  void arrive_and_wait() {
    --missing_;
    while (missing_ > 0) std::this_thread::yield();
  }

 private:
  std::atomic<int> missing_;
};

}  // namespace kiln::test
