// Whole kernels: the examples that use local memory, and a scatter with atomics.
#include "examples/02_nbody.hpp"
#include "examples/03_matrix_product.hpp"
#include "race.hpp"

using namespace lambdas;

RACE(nbody_tiles) {
  const std::size_t n =
      std::max(race.side(2) * 8 / bodies_per_tile, 1) * std::size_t{bodies_per_tile};
  const Buffer<float> numbers = noise(4 * n, 1);
  Buffer<Body> bodies(n);
  kiln::tabulate(bodies, [&](auto i) {
    return kiln::make<Body>(
        kiln::make<Vec3>(numbers[4 * i], numbers[4 * i + 1], numbers[4 * i + 2]),
        numbers[4 * i + 3]);
  });
  Buffer<Vec3> ours(n);
  Buffer<Vec3> theirs(n);
  const kiln::Kernel reference =
      reference_of("nbody_tiles", {{"BODIES", bodies_per_tile}, {"N", n}});
  race.run([&] { accelerate(bodies, ours); },
           [&] { reference(kiln::Grid{n}.with_group(bodies_per_tile), numbers, theirs); }, ours,
           theirs, 1e-5);
}

RACE(matrix_tiles) {
  const int n = race.side(2) / 2 - 3;
  const int rounded = (n + tile_side - 1) / tile_side * tile_side;
  const Buffer<float> a = noise(std::size_t(n) * n, 1);
  const Buffer<float> b = noise(a.size(), 2);
  Buffer<float> ours(a.size());
  Buffer<float> theirs(a.size());
  const kiln::Kernel reference = reference_of("matrix_tiles", {{"SIDE", tile_side}, {"N", n}});
  race.run(
      [&] { multiply(a, b, ours, n, n, n); },
      [&] {
        reference(kiln::Grid{rounded, rounded}.with_group({tile_side, tile_side}), a, b, theirs);
      },
      ours, theirs);
}

// Particles share their charge between the two nearest points of a large grid.
RACE(deposit) {
  const int points = static_cast<int>(race.size / 16);
  const Buffer<float> places = noise(race.size, 1);
  Buffer<int> ours(points + 1);
  Buffer<int> theirs(points + 1);
  const auto share = [&](auto place) {
    const auto x = place * points;
    const auto left = kiln::cast<int>(x);
    const auto part = kiln::cast<int>((x - left) * 1024);
    kiln::atomic_add(ours[left], 1024 - part);
    kiln::atomic_add(ours[left + 1], part);
  };
  const kiln::Kernel reference = reference_of("deposit", {{"POINTS", points}});
  race.run(
      [&] {
        ours = 0;
        kiln::for_each(places, share);
      },
      [&] {
        theirs = 0;
        reference(kiln::Grid{race.size}, places, theirs);
      },
      ours, theirs);
}
