// What all work has in common that one thread holds back, and that any thread may come to need.
#pragma once

#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/exec/held_work.hpp"

namespace kiln::detail::fusion {

class ThreadWork : public HeldWork {
 public:
  void run(bool needs_results) final {
    const std::lock_guard lock(mutex_);
    const bool own = owner_ == std::this_thread::get_id();
    if (own) throw_if_owed();
    try {
      flush_all();
    } catch (...) {
      if (!own && !owed_) owed_ = std::current_exception();
      if (own || needs_results) throw;
    }
  }

 protected:
  ~ThreadWork() = default;

  // The rest is called with the mutex locked.
  virtual void flush_all() = 0;
  void belong_to_this_thread() { owner_ = std::this_thread::get_id(); }
  void throw_if_owed() {
    if (owed_) std::rethrow_exception(std::exchange(owed_, nullptr));
  }
  /// At the end of a scope. Returns an error that its thread is owed.
  std::exception_ptr flush_at_end() noexcept {
    try {
      flush_all();
    } catch (...) {
      if (!owed_) owed_ = std::current_exception();
    }
    return std::exchange(owed_, nullptr);
  }

  std::mutex mutex_;

 private:
  std::thread::id owner_;
  std::exception_ptr owed_;  // What another thread met in queuing the work.
};

/// Lends objects to threads, linked by their member `next`. Any thread may still have the address
/// of one, so none is ever destroyed.
template <class T>
class Spares {
 public:
  static T& borrow() {
    const std::lock_guard lock(list().mutex_);
    T*& first = list().first_;
    return first != nullptr ? *std::exchange(first, first->next) : *new T;
  }
  static void give_back(T& object) {
    const std::lock_guard lock(list().mutex_);
    object.next = std::exchange(list().first_, &object);
  }

 private:
  static Spares& list() {
    static Spares& spares = *new Spares;
    return spares;
  }

  std::mutex mutex_;
  T* first_ = nullptr;
};

}  // namespace kiln::detail::fusion
