// Selection from sorted parts. Each member keeps, for each cut, the window of its elements that may
// lie on either side. A round draws pivots from the windows, ranks them in all parts, and narrows
// the windows to the two pivots that are nearest to the cut.
#include "distributed/splitters.hpp"

#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/zip.hpp>

#include <algorithm>
#include <cstring>
#include <random>

#include "distributed/team_state.hpp"

namespace kiln::detail {
namespace {

// A round shrinks a cut's windows by about half its number of pivots.
constexpr std::size_t pivots_per_round = 2048;
constexpr std::size_t least_pivots_per_cut = 16;

using Numbers = std::vector<std::uint64_t>;

class Selection {
 public:
  Selection(const Partition& partition, const SortSteps& steps, CallSite site)
      : partition_(partition), team_(partition.team()), steps_(steps), site_(site) {
    for (std::size_t member = team_.rank(); member < team_.detail_state().end(); ++member) {
      windows_.emplace_back(cuts(), Window{0, partition.count(member)});
    }
  }

  std::vector<std::vector<std::size_t>> run() {
    while (draw_pivots()) narrow(rank_pivots(share_keys()));
    std::vector<std::vector<std::size_t>> found;
    for (const std::vector<Window>& windows : windows_) {
      std::ranges::transform(windows, std::back_inserter(found.emplace_back()), &Window::begin);
    }
    return found;
  }

 private:
  struct Window {
    std::size_t begin;
    std::size_t end;
    /// Where it starts if the windows of all members for this cut are laid end to end.
    std::size_t place = 0;

    [[nodiscard]] bool holds(std::size_t at) const {
      return at >= place && at - place < end - begin;
    }
    [[nodiscard]] std::size_t index_of(std::size_t at) const { return begin + (at - place); }
  };

  struct Pivot {
    std::size_t cut;
    std::size_t place;
  };

  [[nodiscard]] std::size_t cuts() const { return team_.size() + 1; }
  [[nodiscard]] std::size_t key_words() const { return (pivots_.size() * steps_.key.size + 7) / 8; }

  // Closes the windows of the cuts that are found, and says whether any is left. Every rank draws
  // the same numbers.
  bool draw_pivots() {
    Numbers settled(cuts()), open(cuts());
    for (std::vector<Window>& windows : windows_) {
      for (std::size_t cut = 0; cut < cuts(); ++cut) {
        windows[cut].place = open[cut];
        settled[cut] += windows[cut].begin;
        open[cut] += windows[cut].end - windows[cut].begin;
      }
    }
    if (const auto& others = team_.detail_state().others) {
      Numbers earlier = open;
      others->sum_of_earlier(earlier);
      for (std::size_t cut = 0; cut < cuts(); ++cut) windows_.front()[cut].place = earlier[cut];
      others->sum(settled);
      others->sum(open);
    }

    pivots_.clear();
    const std::size_t per_cut = std::max(pivots_per_round / team_.size(), least_pivots_per_cut);
    for (std::size_t cut = 0; cut < cuts(); ++cut) {
      const std::size_t missing = partition_.offset(cut) - settled[cut];
      if (missing == 0 || missing == open[cut]) {
        for (std::vector<Window>& windows : windows_) {
          Window& window = windows[cut];
          window.begin = window.end = missing == 0 ? window.begin : window.end;
        }
        continue;
      }
      const std::size_t stride = (open[cut] + per_cut - 1) / per_cut;
      for (std::size_t first = 0; first < open[cut]; first += stride) {
        const auto offset = random_() % std::min<std::size_t>(stride, open[cut] - first);
        pivots_.push_back({cut, first + static_cast<std::size_t>(offset)});
      }
    }
    return !pivots_.empty();
  }

  // Each key is written by one member and is zero in all other ranks, so a sum joins them.
  [[nodiscard]] Numbers share_keys() const {
    Numbers keys(key_words());
    wait_on_members(team_, [&](std::size_t member) {
      const std::vector<Window>& windows = windows_[member - team_.rank()];
      std::vector<std::size_t> own;
      std::vector<std::int64_t> indices;
      for (const auto& [p, pivot] : ranges::views::enumerate(pivots_)) {
        const Window& window = windows[pivot.cut];
        if (!window.holds(pivot.place)) continue;
        own.push_back(p);
        indices.push_back(static_cast<std::int64_t>(window.index_of(pivot.place)));
      }
      if (own.empty()) return;
      const std::size_t size = steps_.key.size;
      std::vector<std::byte> bytes(own.size() * size);
      const SortSteps::Indices wanted(executor_of(team_, member), indices, site_);
      read_span(steps_.keys_at(member, wanted), bytes.data(), site_);
      for (const auto& [k, p] : ranges::views::enumerate(own)) {
        std::memcpy(reinterpret_cast<std::byte*>(keys.data()) + p * size, &bytes[k * size], size);
      }
    });
    add_up(team_, keys);
    return keys;
  }

  // For each member in this process, how many of its elements come before each pivot.
  [[nodiscard]] std::vector<Numbers> rank_pivots(const Numbers& keys) const {
    std::vector<Numbers> before(windows_.size(), Numbers(pivots_.size()));
    wait_on_members(team_, [&](std::size_t member) {
      if (partition_.count(member) == 0) return;
      const Executor& executor = executor_of(team_, member);
      const Span wanted = allocate_span(executor, steps_.key, pivots_.size());
      write_span(wanted, keys.data(), site_);
      SortSteps::Indices lower_bounds(executor, pivots_.size()),
          upper_bounds(executor, pivots_.size());
      steps_.bounds(member, wanted, lower_bounds, upper_bounds);
      const auto lower = lower_bounds.to_vector(site_), upper = upper_bounds.to_vector(site_);

      const std::size_t local = member - team_.rank();
      for (std::size_t p = 0; p < pivots_.size(); ++p) {
        const auto [cut, place] = pivots_[p];
        const Window& window = windows_[local][cut];
        // An equal key comes after a pivot of an earlier member, and before one of a later member.
        const std::size_t found = place < window.place ? lower[p] : upper[p];
        before[local][p] = window.holds(place) ? window.index_of(place)
                                               : std::clamp(found, window.begin, window.end);
      }
    });
    return before;
  }

  void narrow(const std::vector<Numbers>& before) {
    Numbers ranks(pivots_.size());
    for (const Numbers& counts : before) {
      std::ranges::transform(ranks, counts, ranks.begin(), std::plus<>{});
    }
    add_up(team_, ranks);

    constexpr std::size_t none = SIZE_MAX;
    std::vector<std::size_t> left(cuts(), none), right(cuts(), none);
    for (std::size_t p = 0; p < pivots_.size(); ++p) {
      const std::size_t cut = pivots_[p].cut;
      if (ranks[p] < partition_.offset(cut)) {
        if (left[cut] == none || ranks[p] > ranks[left[cut]]) left[cut] = p;
      } else if (right[cut] == none || ranks[p] < ranks[right[cut]]) {
        right[cut] = p;
      }
    }
    // The chosen pivots themselves leave the windows, so the rounds end under any comparator.
    for (auto&& [windows, counts] : ranges::views::zip(windows_, before)) {
      for (auto&& [cut, window] : ranges::views::enumerate(windows)) {
        if (const std::size_t p = left[cut]; p != none) {
          window.begin = counts[p] + (window.holds(pivots_[p].place) ? 1 : 0);
        }
        if (right[cut] != none)
          window.end = std::max<std::size_t>(window.begin, counts[right[cut]]);
      }
    }
  }

  const Partition& partition_;
  const Team& team_;
  const SortSteps& steps_;
  const CallSite site_;
  std::vector<std::vector<Window>> windows_;  ///< By member in this process, and by cut.
  std::vector<Pivot> pivots_;
  std::mt19937_64 random_;
};

}  // namespace

Cuts find_cuts(const Partition& partition, const SortSteps& steps, CallSite site) {
  return Selection(partition, steps, site).run();
}

}  // namespace kiln::detail
