// How a range is cut into one part for each member, and how elements move between parts.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <kiln/distributed/team.hpp>
#include <kiln/engine/span.hpp>

namespace kiln::detail {

/// Every rank knows all of it, so a check on partitions throws in all ranks or in none.
class Partition {
 public:
  /// Of no elements.
  explicit Partition(const Team& team) : team_(team) {}
  /// Takes `sizes`, one for each member, on trust.
  Partition(const Team& team, std::span<const std::size_t> sizes);

  /// Collective: `size` elements, cut by the team's weights.
  static Partition weighted(const Team& team, std::size_t size);
  /// Collective: checks `sizes`, and that all ranks gave the same.
  static Partition checked(const Team& team, std::span<const std::size_t> sizes);

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] std::size_t size() const { return bounds_ ? bounds_->back() : 0; }
  /// The global index of a member's first element. One past the last member gives the size.
  [[nodiscard]] std::size_t offset(std::size_t member) const {
    return bounds_ ? (*bounds_)[member] : 0;
  }
  [[nodiscard]] std::size_t count(std::size_t member) const {
    return offset(member + 1) - offset(member);
  }
  [[nodiscard]] std::vector<std::size_t> sizes() const;

  /// Where `length` elements from `first` on lie. Throws if there are not that many.
  [[nodiscard]] Partition slice(std::size_t first, std::size_t length) const;
  /// The elements of that slice within `part`, after a check that `part` still is the member's.
  [[nodiscard]] Span clip(std::size_t member, const Span& part, std::size_t first,
                          std::size_t length) const;

  /// Adds the parts' sizes to what the ranks compare of the call that they are in.
  void expect_same() const;
  /// Throws a `UsageError` that names `what`, unless `other` has the same team and parts.
  void require_same(const char* what, const Partition& other) const;

 private:
  Team team_;
  std::shared_ptr<const std::vector<std::size_t>> bounds_;
};

/// Gives the elements of a member in this process. It may compute them, and may throw.
using PartSpans = FunctionRef<Span(std::size_t member)>;

/// Collective: copies all of `source` to the same global indices of `target`, which may be longer.
/// `what` names the operation in an error.
void redistribute(const char* what, const Partition& from, PartSpans source, const Partition& to,
                  PartSpans target, CallSite site);

/// Whether this process's host range takes part: it is the root's, or there is no root.
bool holds_host_range(const Team& team, std::optional<Root> root);
/// Collective: what `size`, which may throw, gives in the root, or else in this process.
std::size_t size_of_host_range(const Team& team, std::optional<Root> root,
                               FunctionRef<std::size_t()> size);

/// Collective: copies from the root's host memory, or else each process from its own.
void scatter_parts(const void* host, std::optional<Root> root, const Partition& to,
                   PartSpans target, CallSite site);
/// Collective: copies to the root's host memory, or else to that of every process.
void gather_parts(const Partition& from, PartSpans source, void* host, std::optional<Root> root,
                  CallSite site);

}  // namespace kiln::detail
