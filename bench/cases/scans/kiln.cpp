// Scans, compaction, reductions by key and by segment, and histograms in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace bench {
KILN_STRUCT(Map, scale, shift);
}  // namespace bench

namespace {

using KilnWords = kiln::Buffer<std::uint32_t>;

template <class Call, class T>
void time_kiln_output(bench::Run& run, Call call, const kiln::Buffer<T>& out,
                      const std::vector<T>& expected) {
  run.time(
      [&] {
        call();
        out.executor().finish();
      },
      [&] { return out.to_vector() == expected; });
}

template <class T>
void time_kiln_scan(const bench::ScanOf<T>& problem, bench::Run& run) {
  kiln::Buffer<T> x(problem.x), out(problem.size);
  run.time(
      [&] {
        if constexpr (std::is_same_v<T, bench::Map>) {
          kiln::inclusive_scan(x, out, [](auto f, auto g) {
            return kiln::make<bench::Map>(f.scale * g.scale, f.shift * g.scale + g.shift);
          });
        } else {
          kiln::inclusive_scan(x, out);
        }
        out.executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

template <class T>
void time_kiln_copy_if(const bench::CopyIfOf<T>& problem, bench::Run& run) {
  kiln::Buffer<T> x(problem.x), out(problem.size);
  const auto is_odd = [](auto v) {
    if constexpr (std::is_same_v<T, bench::Map>) {
      return (v.shift & 1) != 0;
    } else {
      return (v & 1) != 0;
    }
  };
  std::size_t count = 0;
  run.time([&] { count = kiln::copy_if(x, out, is_odd); },
           [&] { return out.slice(0, count).to_vector() == problem.expected; });
}

template <class Test>
void time_kiln_copy_if(const bench::CopyIfBy<Test>& problem, bench::Run& run) {
  KilnWords x(problem.x), out(problem.size);
  std::size_t count = 0;
  run.time([&] { count = kiln::copy_if(x, out, Test{}); },
           [&] { return out.slice(0, count).to_vector() == problem.expected; });
}

template <class T>
void time_kiln_reduce_by_key(const bench::ReduceByKeyOf<T>& problem, bench::Run& run) {
  kiln::Buffer<T> keys(problem.keys), values(problem.values);
  kiln::Buffer<T> keys_out(problem.size), totals(problem.size);
  std::size_t runs = 0;
  run.time([&] { runs = kiln::reduce_by_key(keys, values, keys_out, totals); },
           [&] {
             return problem.check(keys_out.slice(0, runs).to_vector(),
                                  totals.slice(0, runs).to_vector(), runs);
           });
}

}  // namespace

BENCH(bench::Scan, kiln, "Kiln") { time_kiln_scan(problem, run); }
BENCH(bench::ScanBytes, kiln, "Kiln") { time_kiln_scan(problem, run); }
BENCH(bench::ScanLongs, kiln, "Kiln") { time_kiln_scan(problem, run); }
BENCH(bench::ScanFloats, kiln, "Kiln") { time_kiln_scan(problem, run); }
BENCH(bench::ScanMaps, kiln, "Kiln") { time_kiln_scan(problem, run); }
BENCH(bench::CopyIf, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
BENCH(bench::CopyIfBytes, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
BENCH(bench::CopyIfLongs, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
BENCH(bench::CopyIfMaps, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
BENCH(bench::ReduceByKey, kiln, "Kiln") { time_kiln_reduce_by_key(problem, run); }
BENCH(bench::ReduceByKeyLongs, kiln, "Kiln") { time_kiln_reduce_by_key(problem, run); }

BENCH(bench::ScanSlice, kiln, "Kiln") {
  constexpr std::size_t offset = bench::ScanSlice::offset;
  KilnWords whole_x(offset + problem.size), whole_out(offset + problem.size);
  const auto x = whole_x.slice(offset, problem.size), out = whole_out.slice(offset, problem.size);
  kiln::copy(problem.x, x);
  run.time(
      [&] {
        kiln::inclusive_scan(x, out);
        whole_out.executor().finish();
      },
      [&] { return problem.check(out.to_vector()); });
}

BENCH(bench::ScanByKey, kiln, "Kiln") {
  KilnWords keys(problem.keys), values(problem.values), out(problem.size);
  time_kiln_output(
      run, [&] { kiln::inclusive_scan_by_key(keys, values, out); }, out, problem.expected);
}

BENCH(bench::ScanRows, kiln, "Kiln") {
  const auto rows =
      KilnWords(problem.values) | kiln::views::reshape(problem.size / problem.width, problem.width);
  KilnWords out(problem.size);
  time_kiln_output(
      run, [&] { kiln::inclusive_scan(rows, out, kiln::Axis{1}); }, out, problem.expected);
}

BENCH(bench::SegmentedReduce, kiln, "Kiln") {
  KilnWords values(problem.values), out(problem.expected.size());
  const kiln::Buffer<std::int64_t> offsets(problem.offsets);
  time_kiln_output(
      run, [&] { kiln::segmented_reduce(values, offsets, out); }, out, problem.expected);
}

BENCH(bench::Histogram, kiln, "Kiln") {
  const kiln::Buffer<float> x(problem.x);
  KilnWords counts(bench::Histogram::bins);
  time_kiln_output(
      run, [&] { kiln::histogram_even(x, counts, 0.0f, 1.0f); }, counts, problem.expected);
}
BENCH(bench::CopyIfBy<bench::ByRemainder>, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
BENCH(bench::CopyIfBy<bench::ByBranches>, kiln, "Kiln") { time_kiln_copy_if(problem, run); }
