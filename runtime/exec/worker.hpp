// A thread that runs background jobs one after another: transfers, or the saving of binaries.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace kiln::detail {

/// The thread starts with the first job. A job may own the last reference to its own worker.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// `job` must not throw. Waits while `max_jobs` are queued, which bounds the memory they hold.
  void post(std::function<void()> job);

  /// Waits until no job is queued or running.
  void drain();

 private:
  static constexpr std::size_t max_jobs = 64;

  struct Shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> jobs;
    bool running = false;
    bool stopping = false;
  };

  static void serve(const std::shared_ptr<Shared>& shared);

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::thread thread_;
};

}  // namespace kiln::detail
