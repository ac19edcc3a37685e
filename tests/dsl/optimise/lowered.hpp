// A traced function whose code can be changed, looked at and run, with no device.
#pragma once

#include <algorithm>

#include <kiln/kiln.hpp>

#include "dsl/optimise/optimise.hpp"
#include "dsl/passes.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {

/// Stands for a buffer whose element `i` is `3 * i + 1`.
class Ramp {
 public:
  template <class I>
  Value<std::int64_t> operator[](const I& i) const {
    const auto fetch = [](void*, std::size_t offset, void* target, std::size_t) {
      *static_cast<std::uint64_t*>(target) = offset / 8 * 3 + 1;
    };
    const auto id = detail::use_resource({.type = &detail::type_of<std::int64_t>(),
                                          .owner = owner_,
                                          .count = 1ULL << 40,
                                          .fetch = fetch});
    detail::Term element;
    load(locate(id, detail::term(i), {}), {&element, 1});
    return detail::from_term<Value<std::int64_t>>(element);
  }

 private:
  std::shared_ptr<void> owner_ = std::make_shared<int>();
};

class Lowered {
 public:
  /// Traces `R f(i)` for the indices below `n`. All its slots are taken to be literals.
  template <class F>
  Lowered(std::uint64_t n, const F& f, std::size_t least_rolled = 0) {
    using R = detail::ElementOf<decltype(f(detail::IndexValue()))>;
    detail::trace_hook<R(detail::Index)>(trace_, "f", f);
    general = code = lower(recording(), recording().hooks[0], {false, least_rolled});
    for (const detail::Slot& slot : recording().slots) {
      facts.slots.push_back({detail::Fact::Is::literal, slot.bits});
    }
    facts[detail::Size::elements] = {detail::Fact::Is::literal, n};
  }

  [[nodiscard]] detail::Recording& recording() const { return trace_.recording(); }

  void tidy() {
    simplify(code, recording());
    code = schedule(code, recording());
    verify(code, recording());
  }

  /// Binds the facts and folds, which the later passes build on.
  void fold() {
    bind_facts(code, facts);
    tidy();
    fold_by_ranges(code, facts);
    tidy();
  }

  [[nodiscard]] std::size_t count(detail::Op op) const {
    return std::ranges::count(code.nodes, op, &detail::Node::op);
  }
  [[nodiscard]] std::size_t count(detail::Op op, detail::Kind kind) const {
    return std::ranges::count_if(code.nodes,
                                 [&](const auto& n) { return n.op == op && n.kind == kind; });
  }
  /// The position in the order of the first node with `op`.
  [[nodiscard]] std::size_t place(detail::Op op) const {
    return std::ranges::find(code.order, op, [&](detail::Id id) { return code[id].op; }) -
           code.order.begin();
  }

  [[nodiscard]] std::uint64_t run(const detail::Code& which, std::int64_t index) const {
    detail::Term result;
    interpret(which, recording(), index, {&result, 1});
    return result.bits;
  }

  /// Checks that the code still gives what it gave at first, at both ends of its indices.
  void check_results() const {
    const auto n = static_cast<std::int64_t>(facts[detail::Size::elements].value);
    for (const std::int64_t i : {std::int64_t{0}, std::int64_t{1}, n / 2, n - 2, n - 1}) {
      CHECK(run(code, i) == run(general, i));
    }
  }

  detail::Code general;
  detail::Code code;
  detail::Facts facts;

 private:
  detail::Trace trace_;
};

}  // namespace kiln::test
