// Sorts, a merge and top_k in Kiln.
#include <kiln/kiln.hpp>

#include "problems.hpp"

namespace {

using Keys = kiln::Buffer<std::uint32_t>;

// Queues `step` and waits for it.
template <class Step>
auto finished(Step step) {
  return [step] {
    step();
    kiln::default_executor().finish();
  };
}

template <class T, class Checked, class Less = std::less<>>
void time_kiln_sort(const bench::SortOf<T, Checked>& problem, bench::Run& run, Less less = {}) {
  const kiln::Buffer<T> input(problem.keys);
  kiln::Buffer<T> keys(problem.size);
  run.time(finished([&] { keys = input; }), finished([&] { kiln::sort(keys, less); }),
           [&] { return problem.check(keys.to_vector()); });
}

}  // namespace

BENCH(bench::Sort, kiln, "Kiln") { time_kiln_sort(problem, run); }
BENCH(bench::SortBytes, kiln, "Kiln") { time_kiln_sort(problem, run); }
BENCH(bench::SortLongs, kiln, "Kiln") { time_kiln_sort(problem, run); }
BENCH(bench::SortFloats, kiln, "Kiln") { time_kiln_sort(problem, run); }
BENCH(bench::SortSorted, kiln, "Kiln") { time_kiln_sort(problem, run); }
BENCH(bench::SortLowEntropy, kiln, "Kiln") { time_kiln_sort(problem, run); }

BENCH(bench::SortByComparator, kiln, "Kiln") {
  time_kiln_sort(problem, run, [](auto a, auto b) { return a > b; });
}

BENCH(bench::SortByKey, kiln, "Kiln") {
  const Keys first_keys(problem.keys), first_values(problem.values);
  Keys keys(problem.size), values(problem.size);
  run.time(finished([&] {
             keys = first_keys;
             values = first_values;
           }),
           finished([&] { kiln::sort_by_key(keys, values); }),
           [&] { return problem.check(keys.to_vector(), values.to_vector()); });
}

BENCH(bench::Merge, kiln, "Kiln") {
  Keys a(problem.a), b(problem.b), out(problem.size);
  run.time(finished([&] { kiln::merge(a, b, out); }),
           [&] { return out.to_vector() == problem.expected; });
}

BENCH(bench::TopK, kiln, "Kiln") {
  Keys keys(problem.keys), top;
  run.time(finished([&] { top = kiln::top_k(keys, problem.expected.size()); }),
           [&] { return top.to_vector() == problem.expected; });
}
