// Groups, hash tables, joins, segmented sorts and exact sums in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace {

namespace views = kiln::views;
using kiln::Buffer;

template <class P>
void group(const P& problem, bench::Run& run) {
  const Buffer keys(problem.keys);
  const Buffer values(problem.values);
  std::pair<Buffer<std::uint64_t>, Buffer<float>> groups;
  run.time(
      [&] {
        groups = kiln::group_by(keys, values);
        keys.executor().finish();
      },
      [&] { return problem.check(groups.first.to_vector(), groups.second.to_vector()); });
}

template <class P>
void look_up(const P& problem, bench::Run& run) {
  const Buffer keys(problem.keys);
  std::size_t found = 0;
  run.time(
      [&] {
        const kiln::HashSet set(keys.slice(0, keys.size() / 2));
        found = kiln::count_if(keys, [&](auto key) { return set.contains(key); });
      },
      [&] { return found == keys.size() / 2; });
}

template <class Sort>
void time_sort(const bench::SegmentSort& problem, bench::Run& run, const Sort& sort) {
  const Buffer input(problem.keys);
  Buffer<float> keys(input.size());
  run.time(
      [&] {
        keys = input;
        keys.executor().finish();
      },
      [&] {
        sort(keys);
        keys.executor().finish();
      },
      [&] { return keys.to_vector() == problem.sorted; });
}

template <class P>
void sort_segments(const P& problem, bench::Run& run) {
  const Buffer offsets(problem.offsets);
  time_sort(problem, run, [&](auto& keys) { kiln::segmented_sort(keys, offsets); });
}

template <class P>
void add_exactly(const P& problem, bench::Run& run) {
  const Buffer x(problem.x);
  double total = 0;
  run.time([&] { total = kiln::exact_sum(x); }, [&] { return total == problem.x[0]; });
}

// Its result is lost to rounding, so only its time is of interest.
template <class P>
void add_plainly(const P& problem, bench::Run& run) {
  const Buffer x(problem.x);
  double total = 0;
  run.time([&] { total = kiln::sum(x); }, [&] { return std::isfinite(total); });
}

auto columns_of(const bench::GroupSix& problem) {
  const auto& [a, b, c, d] = problem.columns;
  return views::zip(Buffer(a), Buffer(b), Buffer(c), Buffer(d));
}

}  // namespace

BENCH_EACH(kiln, "Kiln", group, BENCH_GROUPS);
BENCH_EACH(kiln, "Kiln", look_up, bench::HashRandom, bench::HashSpaced);
BENCH_EACH(kiln, "Kiln", sort_segments, BENCH_SEGMENTS);
BENCH_EACH(kiln, "Kiln", add_exactly, bench::ExactSum<float>, bench::ExactSum<double>);
BENCH_EACH(opencl, "kiln::sum", add_plainly, bench::ExactSum<float>, bench::ExactSum<double>);

BENCH(bench::SortRows, kiln, "Kiln") {
  time_sort(problem, run, [](auto& keys) {
    constexpr std::size_t width = bench::SortRows::width;
    kiln::sort(keys | views::reshape(keys.size() / width, width), kiln::Axis{1});
  });
}

BENCH(bench::GroupSix, kiln, "Kiln") {
  const Buffer keys(problem.keys);
  const auto columns = columns_of(problem);
  decltype(kiln::group_by(keys, columns)) groups;
  run.time([&] { groups = kiln::group_by(keys, columns); },
           [&] {
             for (std::size_t k = 0; k < groups.first.size(); ++k) {
               const auto& sums = problem.sums.at(groups.first.get(k) / 100);
               const auto [a, b, c, d] = groups.second.get(k);
               if (!bench::close(a + b + c + d, sums[0] + sums[1] + sums[2] + sums[3], 1e-5))
                 return false;
             }
             return groups.first.size() == problem.sums.size();
           });
}

BENCH(bench::GroupSix, opencl, "kiln::sum, with the keys as a column") {
  const auto all = views::zip(Buffer(problem.keys), columns_of(problem));
  double expected = 0, total = 0;
  for (const auto& sums : problem.sums) expected += sums[3];
  run.time([&] { total = std::get<3>(std::get<1>(kiln::sum(all))); },
           [&] { return bench::close(total, expected, 1e-5); });
}

BENCH(bench::Join, kiln, "Kiln") {
  const Buffer foreign(problem.foreign);
  const Buffer primary(problem.primary);
  Buffer<std::int64_t> partners;
  run.time(
      [&] {
        partners = kiln::join(foreign, primary).second;
        partners.executor().finish();
      },
      [&] { return partners.to_vector() == problem.partners; });
}
