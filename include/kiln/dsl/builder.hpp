// The compiled entry points behind traced values. Each records a node while a lambda is being
// traced, and computes on the host otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include <kiln/core/call_site.hpp>
#include <kiln/core/function_ref.hpp>
#include <kiln/core/type.hpp>
#include <kiln/dsl/op.hpp>

namespace kiln::detail {

/// An activation is one call of one body on one path. This is the number of the innermost, or zero
/// outside any trace.
KILN_DETAIL_PER_THREAD(std::uint32_t, current_activation);

/// The cells that the innermost body has made on this path, which tells them apart between its
/// runs.
KILN_DETAIL_PER_THREAD(std::uint32_t, cells_made);
/// Whether some cell of the present trace stands for a variable: see dsl/carry.hpp.
KILN_DETAIL_PER_THREAD(bool, carries_cells);

inline bool tracing() { return current_activation() != 0; }

/// One scalar: a recorded node, or a host value.
struct Term {
  std::uint64_t bits = 0;        ///< The host value, if there is no node.
  const void* origin = nullptr;  ///< Where the host value lay.
  std::uint32_t node = 0;
  std::uint32_t activation = 0;  ///< The one that recorded the node.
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

struct Place;

/// A C++ object that holds a scalar. Only the body that made it may rebind it, and a `range` loop
/// or an `unroll` of that body carries it.
class Cell {
 public:
  struct AsVariable {};

  /// How a cell stands to an element in memory.
  enum class Link : std::uint8_t {
    none,
    visited,  ///< It is an algorithm's own copy, which is stored if it changes.
    copy,     ///< It was copied from that or from the element, and not assigned since.
    element,  ///< It is the element: reading it loads, and assigning stores.
    stale,    ///< A function changed it by reference, which cannot be followed.
  };

  Cell(const Term& value, Kind kind) : term_(convert(value, kind)) {}
  Cell(AsVariable, const Term& value, Kind kind);
  /// The `leaf`-th scalar of the element at `place`, from which `value` was just loaded.
  Cell(const Term& value, Kind kind, const Place* place, std::size_t leaf);
  Cell(const Cell& other) : Cell(other.term(), other.term_.kind) {
    if (other.link_ == Link::none) return;
    link_ = Link::copy;
    place_ = other.place_;
    leaf_ = other.leaf_;
  }
  Cell& operator=(const Cell& other) {
    if (this != &other) assign(other.term());
    return *this;
  }

  [[nodiscard]] Term term() const {
    Term t = link_ >= Link::element ? read_element() : carries_cells() ? read_carried() : term_;
    t.origin = this;
    return t;
  }
  void assign(const Term& value);
  /// Follows a function's copy of this cell, from inside that function.
  void follow(const Term& before, const Term& after);

  [[nodiscard]] Link link() const { return link_; }
  void mark_visited() { link_ = Link::visited; }
  void mark_stale() { link_ = Link::stale; }
  /// The scalar in memory that this is, or was copied from. Throws `complaint` if there is none.
  [[nodiscard]] Place place(const char* complaint) const;
  /// Stores there.
  void store(const Term& value) const;

 private:
  [[nodiscard]] Term read_element() const;
  [[nodiscard]] Term read_carried() const;
  /// Of a cell from another activation. False if it is now this one's to rebind.
  bool assign_carried(const Term& value);
  // An element keeps two numbers in the members of its term that it has no other use for.
  /// On the host: how many stores this thread had made when the element was last loaded.
  [[nodiscard]] std::uint32_t& stores_before_load() const { return term_.activation; }
  /// In a trace: the node of the element's first load.
  [[nodiscard]] std::uint64_t& first_load() const { return term_.bits; }

  mutable Term term_;  // Of an element: what was last loaded.
  const Place* place_ = nullptr;
  std::uint32_t home_ = current_activation();
  std::uint32_t serial_ = ++cells_made();
  std::uint16_t leaf_ = 0;
  Link link_ = Link::none;
};

using Body = FunctionRef<void()>;

/// Where a user wrote a body. Such bodies are probed for changes to plain variables.
struct BodyOrigin {
  CallSite site = CallSite::unknown();
  const void* identity = nullptr;  ///< Null for a body that is not probed.
};

template <class F>
inline constexpr char identity_of = 0;

template <class F>
BodyOrigin origin_of(CallSite site) {
  return {site, &identity_of<F>};
}

/// Runs `body`, which fills `results`, and rejoins its paths.
void run_function(std::span<Term> results, Body body, const BodyOrigin& origin = {});
void run_when(const Term& condition, Body body, const BodyOrigin& origin = {});
/// Counts from `first` up to `last` in `type`.
void run_for(const Term& first, const Term& last, Kind type, FunctionRef<void(const Term&)> body,
             const BodyOrigin& origin = {});
void run_while(FunctionRef<Term()> condition, Body body, const BodyOrigin& origin);
/// Repeats `body` until it breaks.
void run_loop(Body body, const BodyOrigin& origin = {});
void run_break();

/// Fills `slopes` with the derivative of what `body` returns by each of `arguments`, which it is
/// given in their place.
void run_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                  FunctionRef<Term(const Term*)> body);
/// The same on the host, even while a lambda is being traced.
void run_host_gradient(std::span<const Term> arguments, std::span<Term> slopes,
                       FunctionRef<Term(const Term*)> body);

/// Throws a `UsageError` that a lambda cannot swallow.
[[noreturn]] void refuse(const char* message);

}  // namespace kiln::detail
