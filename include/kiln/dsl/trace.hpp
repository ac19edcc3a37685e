// A trace: the recording of the hooks that one skeleton needs.
#pragma once

#include <string_view>

#include <kiln/dsl/any_function.hpp>

namespace kiln::detail {

struct Recording;

/// Borrows a recording from its thread, so that a warm trace allocates nothing. Copies share it,
/// and only one thread at a time may use them.
class Trace {
 public:
  Trace();
  Trace(const Trace& other);
  Trace& operator=(Trace other);
  ~Trace();

  [[nodiscard]] Recording& recording() const { return *recording_; }

 private:
  Recording* recording_;
};

/// Records all the paths of `f` as the hook `name`, which must be a literal.
void trace_hook(Trace& trace, std::string_view name, const AnyFunction& f);

template <class Signature, class F>
void trace_hook(Trace& trace, std::string_view name, const F& f) {
  trace_hook(trace, name, AnyFunction::of<Signature>(f));
}

}  // namespace kiln::detail
