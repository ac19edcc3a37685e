// The loop of a worker thread, and the ways to stop it.
#include "runtime/exec/worker.hpp"

namespace kiln::detail {

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->stopping = true;
  }
  shared_->changed.notify_all();
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void Worker::post(std::function<void()> job) {
  std::unique_lock lock(shared_->mutex);
  if (!thread_.joinable()) thread_ = std::thread(serve, shared_);
  shared_->changed.wait(lock, [&] { return shared_->jobs.size() < max_jobs; });
  shared_->jobs.push_back(std::move(job));
  shared_->changed.notify_all();
}

void Worker::drain() {
  std::unique_lock lock(shared_->mutex);
  if (thread_.get_id() == std::this_thread::get_id()) return;
  shared_->changed.wait(lock, [&] { return shared_->jobs.empty() && !shared_->running; });
}

void Worker::serve(const std::shared_ptr<Shared>& shared) {
  std::unique_lock lock(shared->mutex);
  while (true) {
    shared->changed.wait(lock, [&] { return !shared->jobs.empty() || shared->stopping; });
    if (shared->jobs.empty()) return;
    std::function<void()> job = std::move(shared->jobs.front());
    shared->jobs.pop_front();
    shared->running = true;
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    shared->running = false;
    shared->changed.notify_all();
  }
}

}  // namespace kiln::detail
