// Native loops: kiln::range and kiln::forever for a range-for, and kiln::unroll.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>

#include <kiln/dsl/control.hpp>

namespace kiln {
namespace detail {

/// What a loop counts through. With a step, it counts its passes from zero.
struct LoopBounds {
  static LoopBounds between(const Term& first, const Term& last, Kind type);
  static LoopBounds in_steps(const Term& first, const Term& last, const Term& step, Kind type);

  Term first, last;
  Term start = {}, stride = {};
  bool stepped = false;
};

/// A range-`for` that is under way. In a trace, its body runs once for each path: reaching `next`
/// is the way back to the loop's start, and any other way to the destructor is an exit.
class NativeLoop {
 public:
  /// Without bounds, it ends only by an exit.
  NativeLoop(const LoopBounds* bounds, CallSite site);
  NativeLoop(const NativeLoop&) = delete;
  NativeLoop& operator=(const NativeLoop&) = delete;
  ~NativeLoop();

  [[nodiscard]] bool running() const { return running_; }
  [[nodiscard]] Term position() const;
  void next();

 private:
  const LoopBounds* bounds_;
  Term counter_;
  std::size_t outer_loops_;  // Those that `break_loop` could leave before this one began.
  bool traced_ = tracing();
  bool running_ = true;
};

template <class I>
class CountedRange {
 public:
  class Iterator {
   public:
    explicit Iterator(const CountedRange& range) : loop_(&range.bounds_, range.site_) {}
    I operator*() const { return from_term<I>(loop_.position()); }
    void operator++() { loop_.next(); }
    bool operator!=(std::default_sentinel_t) const { return loop_.running(); }

   private:
    NativeLoop loop_;
  };

  CountedRange(const LoopBounds& bounds, CallSite site) : bounds_(bounds), site_(site) {}

  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  LoopBounds bounds_;
  CallSite site_;
};

class EndlessRange {
 public:
  /// With a destructor of its own, so that no compiler calls the loop's variable unused.
  struct [[maybe_unused]] Pass {
    ~Pass() {}  // NOLINT(modernize-use-equals-default)
  };

  class Iterator {
   public:
    explicit Iterator(CallSite site) : loop_(nullptr, site) {}
    Pass operator*() const { return {}; }
    void operator++() { loop_.next(); }
    constexpr bool operator!=(std::default_sentinel_t) const { return true; }

   private:
    NativeLoop loop_;
  };

  explicit EndlessRange(CallSite site) : site_(site) {}

  [[nodiscard]] Iterator begin() const { return Iterator(site_); }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  CallSite site_;
};

/// Runs `step(k)` for each `k` below `count`, each in a body of its own that may assign outer
/// values.
void run_unrolled(int count, FunctionRef<void(int)> step, const BodyOrigin& origin);

struct MakeRange {
  template <class A, class B>
  using Of = CountedRange<std::remove_const_t<Counter<A, B>>>;

  template <IntegerOperand B>
  Of<B, B> operator()(const B& last, CallSite site = {}) const {
    return {LoopBounds::between(zero_term, term(last), kind_of<PromotedOf<B>>), site};
  }
  template <IntegerOperand A, IntegerOperand B>
  Of<A, B> operator()(const A& first, const B& last, CallSite site = {}) const {
    return {LoopBounds::between(term(first), term(last), kind_of<ArithmeticOf<A, B>>), site};
  }
  template <IntegerOperand A, IntegerOperand B, IntegerOperand S>
  Of<A, Result<ElementOf<B>, B, S>> operator()(const A& first, const B& last, const S& step,
                                               CallSite site = {}) const {
    return {LoopBounds::in_steps(term(first), term(last), term(step), kind_of<ArithmeticOf<A, B>>),
            site};
  }
};

struct MakeEndless {
  EndlessRange operator()(CallSite site = {}) const { return EndlessRange(site); }
};

struct Unroll {
  template <std::integral N, class F>
  void operator()(N count, const F& step, CallSite site = {}) const {
    static_assert(std::invocable<const F&, int>,
                  "The body of kiln::unroll takes a plain (int k), and may not be mutable.");
    run_unrolled(
        static_cast<int>(count), [&](int k) { run_body(step, k); }, origin_of<F>(site));
  }
};

}  // namespace detail

/// `for (auto i : range(last))`, `range(first, last)` or `range(first, last, step)` is one loop on
/// the device, in which `break`, `continue` and `return` work and outer `Value`s may be assigned.
/// The bounds are read once. A negative step counts down while `i > last`, and zero runs nothing.
inline constexpr detail::MakeRange range;

/// `for (auto _ : forever())` runs until its body breaks or returns.
inline constexpr detail::MakeEndless forever;

/// `unroll(n, [&](int k) { ... })` is a host loop whose steps may assign outer `Value`s. The native
/// branches of a step rejoin at its end, so the paths of the steps add up rather than multiply.
inline constexpr detail::Unroll unroll;

}  // namespace kiln
