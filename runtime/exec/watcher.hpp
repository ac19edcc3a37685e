// Whoever must hear of each use that this thread makes of device memory, before it happens.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include <kiln/core/function_ref.hpp>
#include <kiln/core/type.hpp>
#include <kiln/exec/storage.hpp>

#include "runtime/exec/held_work.hpp"

namespace kiln::detail {

/// The layers above add the kinds of work whose code it may see.
class Watcher {
 public:
  /// Some bytes of a storage.
  struct Part {
    Storage& storage;
    std::size_t offset, bytes;
  };
  /// What is written may also keep any of its contents.
  struct Use {
    Storage* storage;
    bool written;
    const Type* type = nullptr;  ///< Of its elements, if that is known.
  };

  /// Work of which nothing more is known. It `leaks` if it may write elsewhere, as to an image.
  virtual void will_run(std::string_view name, CallSite site, std::span<const Use> uses,
                        bool leaks) = 0;
  virtual void will_upload(const Part& to) = 0;
  /// The host, or another library, is to see the contents.
  virtual void will_show(Storage& storage, CallSite site) = 0;
  /// `run` makes the copy.
  virtual void copy(const Part& from, const Part& to, CallSite site, FunctionRef<void()> run) = 0;

 protected:
  ~Watcher() = default;
};

extern constinit thread_local Watcher* thread_watcher;

/// Null while held calls are being queued, since it heard of those when they were made.
inline Watcher* watcher() {
  return thread_watcher != nullptr && running_work == nullptr ? thread_watcher : nullptr;
}

/// While it lasts, this thread has that watcher, which may be none.
class Watching {
 public:
  explicit Watching(Watcher* by) : outer_(std::exchange(thread_watcher, by)) {}
  Watching(const Watching&) = delete;
  Watching& operator=(const Watching&) = delete;
  ~Watching() { thread_watcher = outer_; }

 private:
  Watcher* outer_;
};

}  // namespace kiln::detail
