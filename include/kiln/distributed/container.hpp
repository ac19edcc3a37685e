// Distributed<T>: elements in the device memory of a team's members.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <kiln/distributed/range.hpp>

namespace kiln {
namespace detail {

/// Collective: copies the host range of the root, or else each process's own, to `out`.
template <class Host, DistributedRange Out>
void scatter_from(Host& host, Out& out, std::optional<Root> root, CallSite site) {
  collective_call(out, "a copy from the host", [&] {
    using T = RangeValue<Out>;
    std::vector<Addressable<T>> between;
    const void* source = nullptr;
    agree_after(out.team(), [&] {
      if (!holds_host_range(out.team(), root)) return;
      if constexpr (ContiguousOf<Host, T>) {
        require_same_size("copy", std::ranges::size(host), out.size());
        source = std::ranges::data(host);
      } else {
        between = read_host_elements<T>(host);
        require_same_size("copy", between.size(), out.size());
        source = between.data();
      }
    });
    scatter_parts(source, root, out.detail_partition(), spans_of(out), site);
  });
}

/// Collective, since counting the elements of a view runs users' code.
template <class Host>
std::size_t size_of_host(const Team& team, Host& host, std::optional<Root> root) {
  return size_of_host_range(team, root, [&] { return host_size(host); });
}

template <class R, class T>
concept CountableInput = HostInput<R, T> && Countable<R>;

template <class R, class T>
concept SinglePassInput = HostInput<R, T> && !Countable<R>;

/// Collective: the elements of the root's host range, or else of each process's own.
template <class T, class Host>
auto read_once(const Team& team, Host& host, std::optional<Root> root) {
  std::vector<Addressable<T>> elements;
  team.collectively([&] {
    if (holds_host_range(team, root)) elements = read_host_elements<T>(host);
  });
  return elements;
}

}  // namespace detail

/// Owns elements that are cut, in order, into one part for each member of a team. Sizes and indices
/// are global. Making one is collective, and so is all that reads or writes its elements.
template <Element T>
class Distributed : public detail::DistributedMembers<Distributed<T>, T> {
  using Base = detail::DistributedMembers<Distributed<T>, T>;
  using Site = detail::CallSite;

 public:
  /// The elements of one member.
  struct Part {
    Buffer<T> buffer;
    const std::size_t offset;  ///< The global index of the first.
  };

  /// `n` uninitialised elements, cut by the team's weights.
  Distributed(const Team& team, std::size_t n)
      : Distributed(detail::Partition::weighted(team, n)) {}
  /// `n` copies of `value`.
  Distributed(const Team& team, std::size_t n, const T& value, Site site = {})
      : Distributed(team, n) {
    detail::assign_parts(*this, value, "A fill", site);
  }

  /// The elements of a host range that every rank holds. Each uploads only its own.
  template <detail::CountableInput<T> R>
  Distributed(const Team& team, R&& host, Site site = {})
      : Distributed(team, detail::size_of_host(team, host, std::nullopt)) {
    detail::scatter_from(host, *this, std::nullopt, site);
  }
  /// The elements of the root's host range. Those of the other ranks are ignored.
  template <detail::CountableInput<T> R>
  Distributed(const Team& team, R&& host, Root root, Site site = {})
      : Distributed(team, detail::size_of_host(team, host, root)) {
    detail::scatter_from(host, *this, root, site);
  }
  /// The same two, for a range whose size shows only once it has been read.
  template <detail::SinglePassInput<T> R>
  Distributed(const Team& team, R&& host, Site site = {})
      : Distributed(team, detail::read_once<T>(team, host, std::nullopt), site) {}
  template <detail::SinglePassInput<T> R>
  Distributed(const Team& team, R&& host, Root root, Site site = {})
      : Distributed(team, detail::read_once<T>(team, host, root), root, site) {}

  /// The elements of a device range, such as an `iota`. Each member computes its own.
  template <DeviceRange R>
  Distributed(const Team& team, const R& range, Site site = {}) : Distributed(team, range.size()) {
    detail::assign_parts(*this, range, "A copy", site);
  }

  /// The elements of an expression or a view, converted, in the same partition.
  template <DistributedRange R>
  requires(!std::same_as<R, Distributed>) explicit(detail::Spanned<detail::PartOf<R>>)
      Distributed(const R& range, Site site = {})
      : Distributed(range.detail_partition()) {
    detail::assign_parts(*this, range, "A copy", site);
  }

  /// The results of a stencil, in the partition of its range.
  template <detail::Exchanging R>
  Distributed(const R& stencil, Site site = {}) : Distributed(stencil.detail_layout()) {
    detail::assign_parts(*this, stencil, "A copy", site);
  }

  /// Uninitialised parts of the given sizes, one for each member.
  [[nodiscard]] static Distributed with_sizes(const Team& team,
                                              const std::vector<std::size_t>& sizes) {
    return Distributed(detail::Partition::checked(team, sizes));
  }

  Distributed(const Distributed&) = delete;  // Use clone() to copy.

  /// Moving rebinds, and leaves `other` empty.
  Distributed(Distributed&& other) noexcept : Base(detail::Partition(other.team())) {
    swap(*this, other);
  }
  // A template, so that `y = expression` cannot convert to a new container and move from that.
  template <std::same_as<Distributed> Same>
  Distributed& operator=(Same&& other) noexcept {
    Distributed taken(std::forward<Same>(other));
    swap(*this, taken);
    return *this;
  }
  friend void swap(Distributed& a, Distributed& b) noexcept {
    std::swap(a.partition_, b.partition_);
    std::swap(a.parts_, b.parts_);
  }

  /// Writes a range of the same partition, a device range of the same size, or one value.
  template <detail::AssignedSource In>
  Distributed& operator=(const In& in) {
    detail::assign_parts(*this, in, "An assignment", Site::unknown());
    return *this;
  }
  /// Takes the place of the implicit copy assignment, and binds no temporary.
  Distributed& operator=(const volatile Distributed&) = delete;

  /// The parts in this process, in order. Work on them is not collective.
  [[nodiscard]] std::span<Part> local_parts() { return parts_ ? *parts_ : std::span<Part>(); }
  [[nodiscard]] std::span<const Part> local_parts() const {
    return parts_ ? *parts_ : std::span<Part>();
  }

  /// All the elements. A view keeps them alive, and follows them when the container is moved.
  [[nodiscard]] auto view() { return slice(0, this->size()); }
  [[nodiscard]] auto view() const { return slice(0, this->size()); }

  /// `count` elements from `first` on. They stay with their members.
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) {
    return slice_as<read_write>(first, count);
  }
  [[nodiscard]] auto slice(std::size_t first, std::size_t count) const {
    return slice_as<read_only>(first, count);
  }

  /// One element, in every rank.
  [[nodiscard]] T get(std::size_t i, Site site = {}) const {
    return detail::collective_call(*this, "get", [&]() -> T {
      detail::expect_same(this->team(), i);
      return slice(i, 1).to_vector(site).front();
    });
  }
  /// Writes one element. Every rank gives the same value.
  void set(std::size_t i, const T& value, Site site = {}) {
    detail::collective_call(*this, "set", [&] {
      detail::expect_same(this->team(), i);
      const auto element = slice(i, 1);
      const std::span<const T> host(&value, 1);
      detail::scatter_from(host, element, std::nullopt, site);
    });
  }

  /// A new container with the same elements and partition.
  [[nodiscard]] Distributed clone(Site site = {}) const { return Distributed(view(), site); }

  /// Moves the elements, in order, into parts of the sizes that the team's weights give. Views that
  /// were made earlier keep the old parts.
  void rebalance(Site site = {}) { move_to(Distributed(this->team(), this->size()), site); }
  /// The same with the given sizes, which must add up to `size()`.
  void rebalance(const std::vector<std::size_t>& sizes, Site site = {}) {
    move_to(with_sizes(this->team(), sizes), site);
  }

  [[nodiscard]] auto detail_part(std::size_t member) { return view().detail_part(member); }
  [[nodiscard]] auto detail_part(std::size_t member) const { return view().detail_part(member); }

 private:
  static constexpr Access read_only = detail::without_writing(read_write);

  template <Access A>
  struct Sliced {
    View<T, A> operator()(std::size_t member) const {
      if (!parts) return View<T, A>({nullptr, 0, 0, &detail::type_of<T>()});
      const Buffer<T>& buffer = (*parts)[member - whole.team().rank()].buffer;
      return View<T, A>(whole.clip(member, buffer.detail_span(), first, count));
    }

    std::shared_ptr<const std::vector<Part>> parts;
    detail::Partition whole;
    std::size_t first;
    std::size_t count;
  };

  explicit Distributed(const detail::Partition& partition)
      : Base(partition), parts_(std::make_shared<std::vector<Part>>()) {
    const detail::CallScope scope(partition.team(), "a constructor");
    detail::expect_same_layout(*this);
    detail::queue_on_members(partition.team(), [&](std::size_t member) {
      const Executor& executor = detail::executor_of(partition.team(), member);
      parts_->push_back({Buffer<T>(executor, partition.count(member)), partition.offset(member)});
    });
  }

  template <Access A>
  [[nodiscard]] detail::Spread<Sliced<A>> slice_as(std::size_t first, std::size_t count) const {
    return {this->partition_.slice(first, count), {parts_, this->partition_, first, count}};
  }

  void move_to(Distributed target, Site site) {
    detail::collective_call(*this, "rebalance", [&] {
      detail::require_same_size("rebalance", this->size(), target.size());
      detail::redistribute("rebalance", this->partition_, detail::spans_of(*this),
                           target.partition_, detail::spans_of(target), site);
    });
    swap(*this, target);
  }

  std::shared_ptr<std::vector<Part>> parts_;  ///< Null once it is moved from.
};

template <detail::HostRange R, class... Rest>
Distributed(const Team&, R&&, Rest...) -> Distributed<detail::HostValue<R>>;
template <DeviceRange R>
Distributed(const Team&, const R&) -> Distributed<detail::RangeValue<R>>;
template <class R>
requires DistributedRange<R> || detail::Exchanging<R> Distributed(const R&)
->Distributed<detail::RangeValue<R>>;

}  // namespace kiln
