// What the distributed layer costs: the same calls on a team of one member and on plain buffers.
#include <algorithm>

#include <kiln/kiln.hpp>

#include "bench/cases/basics/problems.hpp"

namespace {

struct TeamTriad : bench::Triad {
  static constexpr const char* name = "team_triad";
  using Triad::Triad;
};

struct TeamSum : bench::Sum {
  static constexpr const char* name = "team_sum";
  using Sum::Sum;
};

struct TeamSort : bench::Sum {
  static constexpr const char* name = "team_sort";
  explicit TeamSort(std::size_t n) : Sum(n) { bytes *= 2; }
};

kiln::Distributed<float> in_team(const std::vector<float>& host) {
  static const kiln::Team team({kiln::default_executor()});
  return {team, host};
}

kiln::Buffer<float> in_buffer(const std::vector<float>& host) { return kiln::Buffer<float>(host); }

void time_triad(const TeamTriad& problem, bench::Run& run, const auto& place) {
  const auto x = place(problem.x), y = place(problem.y);
  auto out = x.clone();
  run.time(
      [&] {
        out = x + problem.s * y;
        kiln::default_executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

void time_sum(const TeamSum& problem, bench::Run& run, const auto& place) {
  const auto x = place(problem.x);
  float sum = 0;
  run.time([&] { sum = kiln::sum(x); }, [&] { return problem.check(sum); });
}

void time_sort(const TeamSort& problem, bench::Run& run, const auto& place) {
  const auto unsorted = place(problem.x);
  auto x = unsorted.clone();
  run.time(
      [&] {
        x = unsorted;
        kiln::default_executor().finish();
      },
      [&] {
        kiln::sort(x);
        kiln::default_executor().finish();
      },
      [&] {
        const std::vector<float> sorted = x.to_vector();
        const double sum = std::accumulate(sorted.begin(), sorted.end(), 0.0);
        return std::ranges::is_sorted(sorted) && problem.check(static_cast<float>(sum));
      });
}

}  // namespace

BENCH(TeamTriad, kiln, "Kiln") { time_triad(problem, run, in_team); }
BENCH(TeamTriad, opencl, "Kiln, plain buffer") { time_triad(problem, run, in_buffer); }
BENCH(TeamSum, kiln, "Kiln") { time_sum(problem, run, in_team); }
BENCH(TeamSum, opencl, "Kiln, plain buffer") { time_sum(problem, run, in_buffer); }
BENCH(TeamSort, kiln, "Kiln") { time_sort(problem, run, in_team); }
BENCH(TeamSort, opencl, "Kiln, plain buffer") { time_sort(problem, run, in_buffer); }
