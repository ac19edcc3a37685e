// How a call takes the elements of a range that is computed as a whole.
//
// If it reads each at its own index, the whole may run the call's work on each element as that is
// ready. Otherwise the first load in a trace computes the whole into a buffer.
#pragma once

#include <vector>

#include <kiln/ranges/whole.hpp>

#include "ranges/hooks.hpp"

namespace kiln::detail {

struct Recording;

class Whole {
 public:
  Whole(const Type& type, std::size_t size, CallSite site);
  Whole(const Whole&) = delete;
  Whole& operator=(const Whole&) = delete;
  virtual ~Whole();

  [[nodiscard]] const Type& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] CallSite site() const { return site_; }
  /// No other whole ever has it.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  /// Makes the buffers that it reads resources of the present trace.
  virtual void note_buffers() const = 0;
  /// Stores each element once in `out`.
  virtual void store_to(const Executor& executor, const AnyRange& out) const = 0;
  /// One element, for a lambda that runs on the host.
  virtual void load_on_host(const IndexValue& i, std::span<Term> leaves) const = 0;

 private:
  const Type& type_;
  std::size_t size_;
  CallSite site_;
  std::uint64_t serial_;
};

/// While it lasts, this thread's traces share the wholes that they compute.
class SharedWholes {
 public:
  SharedWholes();
  SharedWholes(const SharedWholes&) = delete;
  SharedWholes& operator=(const SharedWholes&) = delete;
  ~SharedWholes();

  /// The elements of `whole`, which are computed unless a trace already has them.
  static Span elements_of(const Whole& whole);
  /// Those that an open scope has, or null.
  static const Span* find(const Whole& whole);

 private:
  SharedWholes* outer_;
  std::vector<std::pair<std::uint64_t, Span>> computed_;
};

/// While it lasts, a trace computes no whole, and only notes its buffers.
class DryRun {
 public:
  explicit DryRun(const Trace& trace);
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;
  ~DryRun();

  struct Load {
    const Whole* whole;
    bool at_own_index;
  };
  const Recording* const recording;
  std::vector<Load> loads;

 private:
  DryRun* outer_;
};

/// Whether a load from `range` reads any whole.
bool has_wholes(const AnyRange& range);
/// A whole of the size of `range` that it reads only at each element's own index, or null.
const Whole* find_whole(const AnyRange& range);

/// In a trace, the element of `range` at `i`, given that of `whole` there.
LeafList leaves_given(const AnyRange& range, const IndexValue& i, const Whole& whole,
                      Leaves element);

}  // namespace kiln::detail
