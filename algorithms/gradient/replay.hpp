// Records parts of a program, or of its adjoint, in the present trace.
#pragma once

#include "algorithms/gradient/plan.hpp"

namespace kiln::detail::gradient {

/// A plan, with the numbers of one call and the buffers that it is to load from.
struct Bound {
  /// The resource's span in `storage`, as elements of `type` if one is given.
  [[nodiscard]] Span span(std::size_t resource, const StorageHandle& storage,
                          const Type* type = nullptr) const {
    const Span& place = plan.spans[resource];
    return {storage, place.first, place.count, type != nullptr ? type : place.type};
  }

  const Plan& plan;
  std::span<const std::uint64_t> slots;
  std::span<const StorageHandle> values;  ///< By buffer.
};

/// It serves one hook, which may replay several slices.
class Replay {
 public:
  /// A loop of the adjoint that is to run only the pass with this counter.
  struct OnePass {
    Adjoint::Loop loop;
    IndexValue counter;
  };
  /// Takes the place of each source, sink, output and write to a buffer. Only a source has a value.
  using Special = FunctionRef<Term(const Node&)>;

  /// If it is `quick`, a product of zero and an infinity gives NaN.
  Replay(const Bound& call, const Code& code, bool quick = false);

  void run(const Sequence& order, const IndexValue& i, Special special,
           std::span<const OnePass> passes = {});
  /// Of a leaf, or of a node that the latest run has reached.
  Term operator[](Id id) { return term_of(id_of(id), code_[id].kind); }

 private:
  Id id_of(Id id);
  Id record(Id id, Special special);
  Id access(const Node& node);
  Id shaped(Id id);
  Id table(const Node& node);

  const Bound& call_;
  const Program& program_;
  const Code& code_;
  Recording& recording_;
  bool quick_;
  std::vector<Id> ids_;
  Id index_ = 0;
  std::map<Id, Term> insides_;
  std::map<std::pair<Id, std::uint32_t>, std::vector<Term>> splits_;  // Of the present block.
  std::map<std::size_t, ResourceId> arrays_;
};

/// A variable of the present trace that starts at zero.
class Total {
 public:
  /// A driver can drop a sum with -0, but not one with +0.
  explicit Total(Kind kind, double zero = 0);

  void add(const Term& part) const { set(operate(Op::add, kind_, {value(), part})); }
  void set(const Term& value) const;
  [[nodiscard]] Term value() const;

 private:
  Id variable_;
  Kind kind_;
};

/// The scalar `leaf` of an element, as lambdas reach it: loads and stores keep their order.
Place place_in(const Span& span, const Term& index, std::size_t leaf);
Term load_scalar(const Place& place);

}  // namespace kiln::detail::gradient
