// Cuts ranges into parts, and compares the cuts.
#include <kiln/distributed/partition.hpp>

#include <fmt/core.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <kiln/core/error.hpp>

#include "distributed/team_state.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t max_elements = std::numeric_limits<std::ptrdiff_t>::max();

[[noreturn]] void refuse_huge() {
  throw OutOfMemoryError(
      fmt::format("A distributed range has fewer than {} elements. Is a size a negative number?",
                  max_elements));
}

}  // namespace

Partition::Partition(const Team& team, std::span<const std::size_t> sizes) : team_(team) {
  std::vector<std::size_t> bounds(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), bounds.begin() + 1);
  bounds_ = std::make_shared<const std::vector<std::size_t>>(std::move(bounds));
}

Partition Partition::weighted(const Team& team, std::size_t size) {
  const CallScope scope(team, "a new range");
  require_one_value(team, std::min(size, max_elements), "sizes");
  if (size >= max_elements) refuse_huge();
  const std::vector<double>& weights = team.detail_state().weights;
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  std::vector<std::size_t> sizes;
  sizes.reserve(weights.size());
  long double so_far = 0;
  std::size_t begin = 0;
  for (const double weight : weights) {
    so_far += weight;
    const auto rounded = static_cast<std::size_t>(std::round(so_far / total * size));
    const std::size_t end = so_far == total ? size : std::min(rounded, size);
    sizes.push_back(end - std::exchange(begin, end));
  }
  return {team, sizes};
}

Partition Partition::checked(const Team& team, std::span<const std::size_t> sizes) {
  const CallScope scope(team, "with_sizes");
  require_one_value(team, boost::hash_range(sizes.begin(), sizes.end()), "part sizes");
  if (sizes.size() != team.size()) {
    throw UsageError(fmt::format("The team has {} members, but there are {} part sizes.",
                                 team.size(), sizes.size()));
  }
  std::size_t room = max_elements;
  for (const std::size_t size : sizes) {
    if (size >= room) refuse_huge();
    room -= size;
  }
  return {team, sizes};
}

std::vector<std::size_t> Partition::sizes() const {
  std::vector<std::size_t> all(team_.size());
  for (std::size_t member = 0; member < all.size(); ++member) all[member] = count(member);
  return all;
}

Partition Partition::slice(std::size_t first, std::size_t length) const {
  if (first == 0 && length == size()) return *this;
  subspan({nullptr, 0, size()}, first, length);  // For its check.
  std::vector<std::size_t> bounds = *bounds_;
  for (std::size_t& bound : bounds) bound = std::clamp(bound, first, first + length) - first;
  Partition sliced(team_);
  sliced.bounds_ = std::make_shared<const std::vector<std::size_t>>(std::move(bounds));
  return sliced;
}

Span Partition::clip(std::size_t member, const Span& part, std::size_t first,
                     std::size_t length) const {
  if (part.count != count(member) || !part.storage ||
      executor_of(part) != executor_of(team_, member)) {
    throw UsageError(fmt::format(
        "The buffer of part {} was moved away or replaced. It must hold {} elements on that "
        "member's executor. To change the sizes of parts, use rebalance.",
        member, count(member)));
  }
  const auto local = [&](std::size_t index) {
    return std::clamp(index, offset(member), offset(member + 1)) - offset(member);
  };
  return subspan(part, local(first), local(first + length) - local(first));
}

void Partition::expect_same() const {
  if (!spans_ranks(team_)) return;
  for (std::size_t member = 1; member <= team_.size(); ++member)
    detail::expect_same(team_, offset(member));
}

void Partition::require_same(const char* what, const Partition& other) const {
  if (team_ != other.team_) {
    throw UsageError(fmt::format(
        "{} needs distributed ranges of one team, but got two teams. Make the team once, and copy "
        "it.",
        what));
  }
  if (bounds_ == other.bounds_) return;
  require_same_size(what, size(), other.size());
  for (std::size_t member = 0; member < team_.size(); ++member) {
    if (count(member) == other.count(member)) continue;
    throw UsageError(fmt::format(
        "{} needs ranges of one partition, but part {} has {} elements in one and {} in another. "
        "Move the elements with kiln::copy, or call rebalance().",
        what, member, count(member), other.count(member)));
  }
}

}  // namespace kiln::detail
