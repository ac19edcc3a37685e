// The compiled entry points behind traced values. Each records a node while a lambda is being
// traced, and computes on the host otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include <kiln/core/function_ref.hpp>
#include <kiln/core/type.hpp>
#include <kiln/dsl/op.hpp>

namespace kiln::detail {

/// A run is one call of one body on one path. This is the innermost, or zero outside any trace.
extern constinit thread_local std::uint32_t current_run;

inline bool tracing() { return current_run != 0; }

/// One scalar: a recorded node, or a host value.
struct Term {
  std::uint64_t bits = 0;        ///< The host value, if there is no node.
  const void* origin = nullptr;  ///< Where the host value lay.
  std::uint32_t node = 0;
  std::uint32_t run = 0;  ///< The run that recorded the node.
  Kind kind = Kind::boolean;
  bool baked = false;      ///< The host value becomes a literal, not an argument.
  bool temporary = false;  ///< The host value was an rvalue.
  bool variable = false;   ///< The node is a `Var`, which each use reads anew.
};

/// The present value of `x` as `to`. In a trace, a host value becomes an argument here.
Term convert(const Term& x, Kind to);
/// Applies `op` in `type`, to which the operands are converted.
Term operate(Op op, Kind type, std::initializer_list<Term> operands);
Term operate(Builtin function, Kind type, std::initializer_list<Term> operands);
/// `saturate` or `bit_cast`.
Term reinterpret(Op op, const Term& x, Kind to);
/// Takes a native branch on `condition`.
bool decide(const Term& condition);
/// The bits of `x` as `to`. Throws if only the device knows them.
std::uint64_t host_bits(const Term& x, Kind to);

/// A C++ object that holds a scalar. It knows the run that made it, which alone may rebind it.
class Cell {
 public:
  struct AsVariable {};

  Cell(const Term& value, Kind kind) : term_(convert(value, kind)) {}
  Cell(AsVariable, const Term& value, Kind kind);
  Cell(const Cell& other) : Cell(other.term(), other.term_.kind) {}
  Cell& operator=(const Cell& other) {
    if (this != &other) assign(other.term());
    return *this;
  }

  [[nodiscard]] Term term() const {
    Term t = term_;
    t.origin = this;
    return t;
  }
  void assign(const Term& value);

 private:
  Term term_;
  std::uint32_t home_ = current_run;
};

using Body = FunctionRef<void()>;

/// Runs `body`, which fills `results`, and rejoins its paths.
void run_function(std::span<Term> results, Body body);
void run_when(const Term& condition, Body body);
/// Counts from `first` up to `last` in `type`.
void run_for(const Term& first, const Term& last, Kind type, FunctionRef<void(const Term&)> body);
/// Repeats `body` until it breaks.
void run_loop(Body body);
void run_break();

/// Fills `slopes` with the derivative of what `body` returns by each of `arguments`, which it is
/// given in their place.
void run_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                  FunctionRef<Term(const Term*)> body);

/// Throws a `UsageError` that a lambda cannot swallow.
[[noreturn]] void refuse(const char* message);

}  // namespace kiln::detail
