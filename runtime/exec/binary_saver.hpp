// Fills the disk cache in the background, for drivers that take long to make a binary.
#pragma once

#include <atomic>
#include <functional>

#include "runtime/exec/digest.hpp"
#include "runtime/exec/worker.hpp"

namespace kiln::detail {

/// Such a driver compiles one thing at a time, so a job waits until the process has stopped
/// building, and at most a few seconds.
///
/// No kernel of such a job may require a group size. PoCL 3.1 would take the copy that it compiles
/// for the binary for the one that a running launch uses, and abort when that launch ends.
class BinarySaver {
 public:
  BinarySaver() = default;
  BinarySaver(const BinarySaver&) = delete;
  ~BinarySaver() { flush(); }

  /// While one lives, anywhere in the process, jobs wait.
  class Building {
   public:
    Building();
    Building(const Building&) = delete;
    ~Building();
  };

  /// `save` stores the entry for `key`, and must not throw.
  void post(const Digest& key, std::function<void()> save);

  /// Runs the jobs now, and waits for them.
  void flush();
  /// Drops the jobs that have not started, and waits for one that has.
  void abandon();

  /// Ends the waiting of all savers if one of them has a job for `key`.
  static void hurry(const Digest& key);

 private:
  std::atomic<bool> flushing_ = false;
  std::atomic<bool> abandoned_ = false;
  Worker worker_;
};

}  // namespace kiln::detail
