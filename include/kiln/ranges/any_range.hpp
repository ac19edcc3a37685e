// AnyRange: a reference to any device range, through which compiled code loads and stores.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include <kiln/ranges/elements.hpp>

namespace kiln::detail {

/// Refuses an output that cannot take a `T`.
template <class T, class Out>
constexpr void check_stores() {
  static_assert(ConvertsTo<T, RangeValue<Out>>,
                "The result does not convert to the output's element type.");
}

/// A device range or a filtered view, with its type erased. It owns nothing, so the range must
/// outlive it. Elements are loaded and stored only in a trace.
///
/// Each factory compiles only the operations that it names, and none for a contiguous range.
class AnyRange {
 public:
  /// The elements of `span`, to load and to store.
  explicit AnyRange(const Span& span)
      : type_(span.type), own_type_(span.type), size_(span.count), span_(&span) {}
  explicit AnyRange(Span&&) = delete;

  /// A range to load from. Given a `T`, each element is converted to that.
  template <class T = void, ReducibleRange R>
  static AnyRange input(const R& range) {
    AnyRange any = describe<T>(range);
    any.offer_loads<R>();
    if constexpr (!std::is_void_v<T>) check_converts<RangeValue<R>, T>();
    return any;
  }

  /// A range to store to. Given a `T`, it takes those and converts them.
  template <class T = void, OutputRange R>
  static AnyRange output(R&& range) {
    AnyRange any = describe<T>(range);
    any.offer_stores<R>();
    if constexpr (!std::is_void_v<T>) check_stores<T, R>();
    return any;
  }

  /// A range that is changed in place.
  template <OutputRange R>
  static AnyRange input_output(R&& range) {
    AnyRange any = describe<void>(range);
    any.offer_loads<std::remove_cvref_t<R>>();
    any.offer_stores<R>();
    return any;
  }

  /// The input whose element `i` is what `load(i, leaves)` writes. It refers to `load`.
  template <class F>
  static AnyRange source(const Type& type, std::size_t size, const F& load) {
    AnyRange any(type, size, &load);
    any.load_ = [](const void* f, const IndexValue& i, std::span<Term> leaves) {
      (*static_cast<const F*>(f))(i, leaves);
    };
    return any;
  }

  /// The same with a filter: `load` returns whether its element is kept.
  template <class F>
  static AnyRange filtered_source(const Type& type, std::size_t size, const F& load) {
    AnyRange any(type, size, &load);
    any.candidate_ = [](const void* f, const IndexValue& i, std::span<Term> leaves) -> Term {
      return (*static_cast<const F*>(f))(i, leaves);
    };
    return any;
  }

  /// The output that hands its element `i` to `store(i, leaves)`, and has no places. It refers to
  /// `store`.
  template <class F>
  static AnyRange sink(const Type& type, std::size_t size, const F& store) {
    AnyRange any(type, size, &store);
    any.store_ = [](const void* f, const IndexValue& i, Leaves leaves) {
      (*static_cast<const F*>(f))(i, leaves);
    };
    return any;
  }

  /// The type in which elements are loaded and stored.
  [[nodiscard]] const Type& type() const { return *type_; }
  /// The same range, loaded and stored as `type`, which must have the shape of its elements.
  [[nodiscard]] AnyRange as(const Type& type) const {
    AnyRange other = *this;
    other.type_ = &type;
    return other;
  }

  /// The number of elements, or of candidates if the range is filtered.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool filtered() const { return candidate_ != nullptr; }
  [[nodiscard]] bool readable() const { return span_ != nullptr || load_ != nullptr; }

  /// The memory of a contiguous range, which keeps its own element type. Null for any other.
  [[nodiscard]] const Span* span() const { return span_; }

  /// The number of axes, which is zero without a shape.
  [[nodiscard]] std::size_t rank() const { return rank_; }
  /// Writes the `rank()` extents.
  void copy_extents(std::size_t* extents) const {
    if (rank_ != 0) extents_(range_, extents);
  }

  void load(const IndexValue& i, std::span<Term> leaves) const;
  /// Loads a candidate of a filtered range, and returns whether the filter keeps it.
  Term load_candidate(const IndexValue& i, std::span<Term> leaves) const;
  void store(const IndexValue& i, Leaves leaves) const;
  /// Calls `visit` with each buffer and index that `store` writes.
  void places(const IndexValue& i, PlaceVisitor visit) const;

 private:
  AnyRange(const Type& type, std::size_t size, const void* range)
      : type_(&type), own_type_(&type), size_(size), range_(range) {}

  template <class T, class R>
  static AnyRange describe(const R& range) {
    using Seen = std::conditional_t<std::is_void_v<T>, RangeValue<R>, T>;
    AnyRange any(type_of<RangeValue<R>>(), extent_of(range), std::addressof(range));
    any.type_ = &type_of<Seen>();
    if constexpr (Spanned<R>) any.span_ = &range.detail_span();
    if constexpr (ShapedRange<R>) {
      any.rank_ = rank_of<R>;
      any.extents_ = [](const void* r, std::size_t* extents) {
        for (const std::size_t extent : static_cast<const R*>(r)->detail_extents())
          *extents++ = extent;
      };
    }
    return any;
  }

  template <class R>
  void offer_loads() {
    using T = RangeValue<R>;
    if constexpr (Spanned<R>) {
      check_readable<R>();
    } else if constexpr (Filtered<R>) {
      candidate_ = [](const void* r, const IndexValue& i, std::span<Term> leaves) {
        const auto candidate = static_cast<const R*>(r)->detail_candidate(i);
        copy_terms(terms<T>(candidate.value), leaves);
        return term(candidate.kept);
      };
    } else {
      load_ = [](const void* r, const IndexValue& i, std::span<Term> leaves) {
        copy_terms(terms<T>(load_element(*static_cast<const R*>(r), i)), leaves);
      };
    }
  }

  template <class Given>
  void offer_stores() {
    using R = std::remove_cvref_t<Given>;
    check_writable<Given>();
    if constexpr (!Spanned<R>) {
      store_ = [](const void* r, const IndexValue& i, Leaves leaves) {
        static_cast<const R*>(r)->detail_store(i, from_terms<Value<RangeValue<R>>>(leaves.data()));
      };
      places_ = [](const void* r, const IndexValue& i, PlaceVisitor visit) {
        static_cast<const R*>(r)->detail_places(i, visit);
      };
    }
  }

  const Type* type_;
  const Type* own_type_;  // Of the elements themselves.
  std::size_t size_;
  std::size_t rank_ = 0;
  const Span* span_ = nullptr;
  const void* range_ = nullptr;  // What the functions below are given.
  void (*extents_)(const void*, std::size_t*) = nullptr;
  void (*load_)(const void*, const IndexValue&, std::span<Term>) = nullptr;
  Term (*candidate_)(const void*, const IndexValue&, std::span<Term>) = nullptr;
  void (*store_)(const void*, const IndexValue&, Leaves) = nullptr;
  void (*places_)(const void*, const IndexValue&, PlaceVisitor) = nullptr;
};

/// Stores each element of `in` in `out`, which has the same size. It goes by the shape of the first
/// of them that has one. Contiguous ranges of one type may belong to different executors.
void copy_range(const AnyRange& in, const AnyRange& out, CallSite site);
/// The same into new memory, of the type `in.type()`.
Span copy_of(const AnyRange& in, const Executor& executor, CallSite site);

/// The executor of the buffers of these ranges, or the default one if they hold none. Two throw.
Executor executor_of(const AnyRange& range);
Executor executor_of(const AnyRange& first, const AnyRange& second);

}  // namespace kiln::detail
