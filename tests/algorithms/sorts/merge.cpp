// Merges and the set operations.
#include <iterator>

#include "support.hpp"

namespace sorts {
namespace {

using Entries = std::vector<Entry>;

Entries sorted_entries(std::size_t n, std::uint64_t seed, int ranks) {
  return sorted(random_entries(n, seed, ranks), by_rank);
}

Entries merged(const Entries& a, const Entries& b) {
  Entries all(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), all.begin(), by_rank);
  return all;
}

// Entries as keys and values.
struct Columns {
  Columns(const Executor& e, const Entries& entries) : ranks(e), origins(e) {
    std::vector<int> host_ranks;
    std::vector<Word> host_origins;
    for (const Entry& entry : entries) {
      host_ranks.push_back(entry.rank);
      host_origins.push_back(entry.place);
    }
    ranks = Buffer<int>(e, host_ranks);
    origins = Buffer<Word>(e, host_origins);
  }

  [[nodiscard]] Entries to_vector() const {
    const auto host_ranks = ranks.to_vector();
    const auto host_origins = origins.to_vector();
    Entries entries(ranks.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {host_ranks[i], host_origins[i]};
    return entries;
  }

  Buffer<int> ranks;
  Buffer<Word> origins;
};

TEST_CASE("merge equals the standard's at every size, in every form", "[races]") {
  in_every_form([](Executor& e) {
    for (const std::size_t n : sizes_for(e, sizeof(Entry))) {
      for (const std::size_t first : {n / 2, n / 100, n}) {
        if (first != n / 2 && n > sized(20'000, 30)) continue;
        INFO(first << " of " << n << " entries in the first input");
        const Entries a = sorted_entries(first, 1, 500), b = sorted_entries(n - first, 2, 900);
        Buffer<Entry> out(e, n);
        kiln::merge(Buffer<Entry>(e, a), Buffer<Entry>(e, b), out, by_rank);
        CHECK_BYTES(out, merged(a, b));
      }
    }
  });
}

TEST_CASE("merge_by_key moves values, and loses none of unsorted input", "[races]") {
  const std::size_t n = sized(20'000, 1000);
  with_every_split([&](Executor& e) {
    Columns out(e, Entries(2 * n + 7));
    const auto merge = [&](const Entries& a, const Entries& b) {
      const Columns x(e, a), y(e, b);
      kiln::merge_by_key(x.ranks, y.ranks, x.origins, y.origins, out.ranks, out.origins);
    };
    const Entries a = sorted_entries(n, 1, 999), b = sorted_entries(n + 7, 2, 999);
    merge(a, b);
    CHECK_BYTES(out, merged(a, b));

    const auto by_place = [](Entry x, Entry y) { return x.place < y.place; };
    merge(sorted(a, by_place), sorted(b, by_place));
    CHECK(first_difference(sorted(out.to_vector(), by_place), sorted(merged(a, b), by_place)) ==
          -1);
  });
}

TEST_CASE("inplace_merge, and merges of views and into an input") {
  const Entries a = sorted_entries(many(), 1, 9999), b = sorted_entries(3001, 2, 999);
  Entries both = a;
  both.insert(both.end(), b.begin(), b.end());
  Buffer<Entry> all(both);
  kiln::inplace_merge(all, a.size(), by_rank);
  CHECK_BYTES(all, merged(a, b));
  kiln::copy(both, all);
  kiln::merge(all.slice(0, a.size()), all.slice(a.size(), b.size()), all, by_rank);
  CHECK_BYTES(all, merged(a, b));

  if (!kiln::test::has_doubles()) return;
  const Buffer<std::int16_t> small = {-4, 1, 7};
  Buffer<double> out(6);
  kiln::merge(small, kiln::views::iota(0, 3) * 0.75f, out | kiln::views::reverse);
  CHECK_BYTES(out, {7, 1.5, 1, 0.75, 0, -4});
}

#define EXPECTED(operation)                                                                    \
  [&] {                                                                                        \
    Entries kept;                                                                              \
    std::operation(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(kept), by_rank); \
    return kept;                                                                               \
  }()

// The output fits the result exactly.
#define CHECK_SET_OPERATION(operation)                             \
  do {                                                             \
    const Entries expected = EXPECTED(operation);                  \
    Buffer<Entry> out(e, expected.size());                         \
    CHECK(kiln::operation(x, y, out, by_rank) == expected.size()); \
    CHECK_BYTES(out, expected);                                    \
  } while (false)

#define CHECK_SET_OPERATION_BY_KEY(operation, ...)                                           \
  do {                                                                                       \
    const Entries expected = EXPECTED(operation);                                            \
    Columns out(e, Entries(expected.size()));                                                \
    CHECK(kiln::operation##_by_key(x.ranks, y.ranks, __VA_ARGS__, out.ranks, out.origins) == \
          expected.size());                                                                  \
    CHECK_BYTES(out, expected);                                                              \
  } while (false)

TEST_CASE("the set operations pair equal elements as the standard's do") {
  const struct {
    std::size_t first, second;
    int ranks;
  } shapes[] = {{0, 0, 1},
                {0, 5, 3},
                {5, 0, 3},
                {1, 1, 0},
                {9000, 9001, 99'999},
                {9000, 7000, 4000},
                {30'000, 20'000, 5},
                {600'000, 500'000, 99'999}};
  Executor& e = kiln::default_executor();
  for (const auto& shape : shapes) {
    INFO(shape.first << " and " << shape.second << " entries of " << shape.ranks << " ranks");
    const Entries a = sorted_entries(shape.first, 1, shape.ranks);
    const Entries b = sorted_entries(shape.second, 2, shape.ranks);
    const Buffer<Entry> x(a), y(b);
    CHECK_SET_OPERATION(set_union);
    CHECK_SET_OPERATION(set_intersection);
    CHECK_SET_OPERATION(set_difference);
    CHECK_SET_OPERATION(set_symmetric_difference);
    CHECK(kiln::includes(x, y, by_rank) ==
          std::includes(a.begin(), a.end(), b.begin(), b.end(), by_rank));
    CHECK(kiln::includes(x, Buffer<Entry>(EXPECTED(set_intersection)), by_rank));
  }
}

TEST_CASE("a set operation runs in both forms, and survives unsorted input", "[races]") {
  const Entries a = sorted_entries(sized(9000, 1200), 1, 999), b = sorted_entries(900, 2, 999);
  on_cpu_and_gpu([&](Executor& e) {
    const Buffer<Entry> x(e, a), y(e, b);
    CHECK_SET_OPERATION(set_symmetric_difference);
    const Buffer<Entry> unsorted(e, random_entries(a.size(), 3, 9));
    Buffer<Entry> out(e, a.size() + b.size());
    CHECK(kiln::set_symmetric_difference(unsorted, y, out, by_rank) <= out.size());
  });
}

TEST_CASE("the set operations by key move values") {
  Executor& e = kiln::default_executor();
  const Entries a = sorted_entries(9000, 1, 4000), b = sorted_entries(7000, 2, 4000);
  const Columns x(e, a), y(e, b);
  CHECK_SET_OPERATION_BY_KEY(set_union, x.origins, y.origins);
  CHECK_SET_OPERATION_BY_KEY(set_intersection, x.origins);
  CHECK_SET_OPERATION_BY_KEY(set_difference, x.origins, y.origins);
  CHECK_SET_OPERATION_BY_KEY(set_symmetric_difference, x.origins, y.origins);
}

TEST_CASE("merges and set operations refuse bad sizes before they write") {
  const Entries a = {{1, 0}, {2, 1}, {2, 2}}, b = {{2, 3}, {5, 4}}, blank(3);
  Buffer<Entry> x(a), y(b), out(blank);
  CHECK_ERROR(kiln::merge(x, y, out, by_rank), UsageError, says("5") && says("3"));
  CHECK_ERROR(kiln::set_union(x, y, out, by_rank), UsageError,
              says("set_union") && says("4") && says("3"));
  CHECK_ERROR(kiln::inplace_merge(out, 4, by_rank), UsageError, says("4") && says("3"));
  CHECK_BYTES(out, blank);
  CHECK_FALSE(kiln::includes(y, x.slice(1, 2), by_rank));

  Buffer<int> keys(3);
  Buffer<Word> values(2);
  CHECK_ERROR(kiln::set_union_by_key(keys, keys, values, values, keys, values), UsageError,
              says("3") && says("2"));

  CHECK(kiln::set_difference(x, y, x, by_rank) == 2);
  CHECK_BYTES(x, {{1, 0}, {2, 2}, {2, 2}});
}

}  // namespace
}  // namespace sorts
