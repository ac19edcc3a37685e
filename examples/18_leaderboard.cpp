// Ranks a million players: the best ten, the median, a full table, and who played on both days.
#include <algorithm>
#include <cstdio>
#include <functional>

#include <kiln/kiln.hpp>

struct Player {
  int id;
  float score;
};
KILN_STRUCT(Player, id, score);

int main() {
  constexpr int count = 1'000'000;
  auto players = kiln::transform(kiln::views::iota(0, count), [](auto id) {
    kiln::Rng g(7, id);
    return kiln::make<Player>(id, g.normal(1500.0f, 200.0f));
  });

  // Neither of these sorts all the players.
  const auto best = kiln::top_k(players, 10, {}, &Player::score).to_vector();
  auto scores = kiln::transform(players, &Player::score);
  kiln::nth_element(scores, count / 2);
  const float median = scores.get(count / 2);
  for (const Player& player : best) std::printf("player %6d  %.1f\n", player.id, player.score);
  std::printf("median score   %.1f\n", median);

  // A standard order and a projection make this a radix sort.
  kiln::sort(players, std::greater<>{}, &Player::score);
  const auto table = players.slice(0, best.size()).to_vector();

  // Every second player came on Monday, and every third on Tuesday.
  const auto monday = kiln::views::iota(0, count) | kiln::views::stride(2);
  const auto tuesday = kiln::views::iota(0, count) | kiln::views::stride(3);
  kiln::Buffer<int> regulars(tuesday.size());
  const std::size_t both_days = kiln::set_intersection(monday, tuesday, regulars);
  std::printf("on both days   %zu\n", both_days);

  const bool right = std::ranges::equal(best, table, {}, &Player::id, &Player::id) &&
                     players.get(count - 1 - count / 2).score == median &&
                     both_days == (count + 5) / 6;
  return right ? 0 : 1;
}
