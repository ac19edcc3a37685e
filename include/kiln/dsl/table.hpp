// kiln::table: a range on the host that a lambda indexes with a traced value.
#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>

#include <kiln/dsl/reference.hpp>

namespace kiln {
namespace detail {

/// Fills `leaves` with the entry at `index` of the `count` that lie at `entries`.
void read_table(const Type& type, const void* entries, std::size_t count, const Term& index,
                CallSite site, std::span<Term> leaves);

template <Element T>
class Table {
 public:
  using value_type = T;

  Table(const void* entries, std::size_t count, std::shared_ptr<const void> owner = {})
      : entries_(entries), count_(count), owner_(std::move(owner)) {}

  [[nodiscard]] std::size_t size() const { return count_; }

  Loaded<T, true> operator[](const Subscript<true>& i) const { return at<true>(i); }
  Loaded<T, false> operator[](const Subscript<false>& i) const { return at<false>(i); }

 private:
  template <bool IsStrict>
  Loaded<T, IsStrict> at(const Subscript<IsStrict>& i) const {
    Terms<T> leaves;
    read_table(type_of<T>(), entries_, count_, i.index, i.site, leaves);
    return from_terms<Loaded<T, IsStrict>>(leaves.data());
  }

  const void* entries_;
  std::size_t count_;
  std::shared_ptr<const void> owner_;
};

template <class R>
using TableEntry = typename WithoutCArrays<std::ranges::range_value_t<R>>::type;

struct MakeTable {
  template <std::ranges::forward_range R>
  requires Element<TableEntry<R>>
  auto operator()(R&& range) const {
    using T = TableEntry<R>;
    const auto count = static_cast<std::size_t>(std::ranges::distance(range));
    if constexpr (std::ranges::contiguous_range<R> && std::ranges::borrowed_range<R>) {
      return Table<T>(std::ranges::data(range), count);
    } else {
      const std::shared_ptr<T[]> copy(new T[count]);
      std::size_t k = 0;
      for (auto&& entry : range) copy[k++] = entry;
      return Table<T>(copy.get(), count, copy);
    }
  }
};

}  // namespace detail

/// `table(host_range)[i]` reads a range of elements on the host at a traced index. The entries go
/// to the device with each call, as other captures do. It refers to a named array or vector, and
/// copies any other range.
inline constexpr detail::MakeTable table;

}  // namespace kiln
