// Hashing, number theory, searching and dynamic programming.
#include "race.hpp"

using namespace lambdas;

// The FNV-1a hash of each word of 16 bytes, as one of a prime number of buckets.
RACE(hash_words) {
  const int length = 16;
  const unsigned buckets = 1000003;
  const std::size_t n = race.size / 2;
  const Buffer<std::uint8_t> text(kiln::cast<std::uint8_t>(random_ints(n * length, 256, 1)));
  Buffer<unsigned> ours(n);
  Buffer<unsigned> theirs(n);
  const auto bucket = [&](auto word) {
    kiln::Var<unsigned> hash = 2166136261U;
    kiln::loop(0, length, [&](auto k) { hash = (hash ^ text[word * length + k]) * 16777619U; });
    return hash % buckets;
  };
  const kiln::Kernel reference =
      reference_of("hash_words", {{"LENGTH", length}, {"BUCKETS", buckets}});
  race.run([&] { kiln::tabulate(ours, bucket); }, [&] { reference(kiln::Grid{n}, text, theirs); },
           ours, theirs);
}

RACE(collatz) {
  const std::size_t n = race.size / 8;
  Buffer<int> ours(n);
  Buffer<int> theirs(n);
  const auto length = [](auto i) {
    kiln::Var<std::int64_t> v = i + 1;
    kiln::Var<int> steps = 0;
    kiln::loop_while([&] { return v != 1; },
                     [&] {
                       v = v % 2 == 0 ? v / 2 : 3 * v + 1;
                       ++steps;
                     });
    return steps;
  };
  const kiln::Kernel reference = reference_of("collatz", {});
  race.run([&] { kiln::tabulate(ours, length); }, [&] { reference(kiln::Grid{n}, theirs); }, ours,
           theirs);
}

// Luhn's check digit of each number of up to eight digits.
RACE(check_digit) {
  const Buffer<int> numbers = random_ints(race.size, 100000000, 1);
  Buffer<int> ours(race.size);
  Buffer<int> theirs(race.size);
  const auto luhn = [](auto number) {
    kiln::Value<int> total = 0;
    for (int place = 0; place < 8; ++place) {
      const auto digit = number % 10 * (place % 2 == 0 ? 2 : 1);
      total += digit / 10 + digit % 10;
      number /= 10;
    }
    return (10 - total % 10) % 10;
  };
  const kiln::Kernel reference = reference_of("check_digit", {});
  race.run([&] { kiln::transform(numbers, ours, luhn); },
           [&] { reference(kiln::Grid{race.size}, numbers, theirs); }, ours, theirs);
}

RACE(binary_search) {
  const std::size_t n = race.size / 2;
  Buffer<int> sorted = random_ints(race.size / 64, 1 << 24, 1);
  kiln::sort(sorted);
  const Buffer<int> wanted = random_ints(n, 1 << 24, 2);
  Buffer<int> ours(n);
  Buffer<int> theirs(n);
  const auto place = [&](auto key) {
    kiln::Var<std::size_t> low = 0U;
    kiln::Var<std::size_t> high = sorted.size();
    kiln::loop_while([&] { return low < high; },
                     [&] {
                       const auto middle = (low + high) / 2;
                       if (sorted[middle] < key) {
                         low = middle + 1;
                       } else {
                         high = middle;
                       }
                     });
    return low;
  };
  const kiln::Kernel reference = reference_of("binary_search", {{"COUNT", sorted.size()}});
  race.run([&] { kiln::transform(wanted, ours, place); },
           [&] { reference(kiln::Grid{n}, sorted, wanted, theirs); }, ours, theirs);
}

// Levenshtein's distance from each read to one pattern.
RACE(edit_distance) {
  const int length = 24;
  const std::size_t n = race.size / 32;
  const Buffer<std::uint8_t> reads(kiln::cast<std::uint8_t>(random_ints(n * length, 4, 1)));
  const Buffer<std::uint8_t> pattern(kiln::cast<std::uint8_t>(random_ints(length, 4, 2)));
  Buffer<int> ours(n);
  Buffer<int> theirs(n);
  const auto distance = [&](auto read) {
    kiln::PrivateArray<int> row(length + 1);
    kiln::loop(0, length + 1, [&](auto j) { row[j] = j; });
    kiln::loop(0, length, [&](auto i) {
      const auto letter = reads[read * length + i];
      kiln::Var<int> diagonal = row[0];
      row[0] = i + 1;
      kiln::loop(0, length, [&](auto j) {
        const auto above = row[j + 1];
        row[j + 1] = kiln::min(kiln::min(above, row[j]) + 1, diagonal + (letter != pattern[j]));
        diagonal = above;
      });
    });
    return row[length];
  };
  const kiln::Kernel reference = reference_of("edit_distance", {{"LENGTH", length}});
  race.run([&] { kiln::tabulate(ours, distance); },
           [&] { reference(kiln::Grid{n}, reads, pattern, theirs); }, ours, theirs);
}
