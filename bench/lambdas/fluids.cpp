// A step of the D2Q9 lattice-Boltzmann method on a torus, by coordinates and by flat indices.
#include "race.hpp"

using namespace lambdas;

namespace {

constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr float weight[] = {4 / 9.0F,  1 / 9.0F,  1 / 9.0F,  1 / 9.0F, 1 / 9.0F,
                            1 / 36.0F, 1 / 36.0F, 1 / 36.0F, 1 / 36.0F};
constexpr float omega = 1.2F;

template <class Load, class Store>
void stream_and_collide(const Load& load, const Store& store) {
  kiln::Value<float> f[9];
  kiln::Value<float> density = 0.0F;
  kiln::Value<float> ux = 0.0F;
  kiln::Value<float> uy = 0.0F;
  for (int q = 0; q < 9; ++q) {
    f[q] = load(q);
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= density;
  uy /= density;
  for (int q = 0; q < 9; ++q) {
    const auto along = cx[q] * ux + cy[q] * uy;
    const auto rest =
        weight[q] * density * (1 + 3 * along + 4.5F * along * along - 1.5F * (ux * ux + uy * uy));
    store(q, f[q] + omega * (rest - f[q]));
  }
}

template <class F>
void race_lattice(Race& race, const F& step) {
  const int n = race.side(2);
  const Buffer<float> from = noise(std::size_t{9} * n * n, 1);
  Buffer<float> ours(from.size());
  Buffer<float> theirs(from.size());
  const kiln::Kernel reference = reference_of("lattice", {{"N", n}});
  race.run([&] { step(from, ours, n); },
           [&] {
             reference(kiln::Grid{n, n}, from, theirs);
           },
           ours, theirs);
}

}  // namespace

RACE(lattice_indices) {
  race_lattice(race, [](const Buffer<float>& from, Buffer<float>& to, int n) {
    const auto u = from | views::reshape(9, n, n);
    const auto v = to | views::reshape(9, n, n);
    kiln::for_each(views::indices(n, n), [&](auto y, auto x) {
      stream_and_collide([&](int q) { return u(q, (y - cy[q] + n) % n, (x - cx[q] + n) % n); },
                         [&](int q, auto f) { v(q, y, x) = f; });
    });
  });
}

RACE(lattice_launch) {
  race_lattice(race, [](const Buffer<float>& from, Buffer<float>& to, std::size_t n) {
    kiln::launch(kiln::Grid{n * n}, [&](auto item) {
      const auto i = item.global_id(0);
      const auto x = i % n;
      const auto y = i / n;
      stream_and_collide(
          [&](int q) { return from[q * n * n + (y + n - cy[q]) % n * n + (x + n - cx[q]) % n]; },
          [&](int q, auto f) { to[q * n * n + i] = f; });
    });
  });
}
