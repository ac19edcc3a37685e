// Finds the words of a text with a compaction, and counts them by length.
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <kiln/kiln.hpp>

int main() {
  namespace views = kiln::views;
  const std::string line = "the quick brown fox jumps over the lazy dog";
  const kiln::Buffer<char> text(line);

  // A run of letters is a word, and a run of spaces a gap.
  const auto is_letter = text | views::transform([](auto c) { return c != ' '; });
  kiln::Buffer<bool> is_word(text.size());
  kiln::Buffer<int> lengths(text.size());
  const std::size_t runs = kiln::run_length_encode(is_letter, is_word, lengths);

  // Each run starts where those before it end.
  kiln::Buffer<int> starts(runs);
  kiln::exclusive_scan(lengths.slice(0, runs), starts, 0);

  // Only the words stay.
  const auto all = views::zip(is_word.slice(0, runs), starts, lengths.slice(0, runs));
  const std::size_t words = kiln::remove_if(all, [](auto word, auto, auto) { return !word; });

  kiln::Buffer<int> by_length(6);
  kiln::histogram(lengths.slice(0, words), by_length);

  const std::string last = line.substr(starts.get(words - 1), lengths.get(words - 1));
  std::printf("%zu words, of which the last is \"%s\"\n", words, last.c_str());
  return last == "dog" && by_length.to_vector() == std::vector{0, 0, 0, 4, 2, 3} ? 0 : 1;
}
