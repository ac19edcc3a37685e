// Forces between neighbouring particles, and an ensemble of differential equations.
#include "race.hpp"

using namespace lambdas;
using Vec3 = kiln::Vec<float, 3>;

// Lennard-Jones forces in a periodic box of cells with sides of 1, whose particles lie together.
RACE(cell_forces) {
  const int side = std::max(race.side(3) / 6, 3);
  std::vector<Vec3> places;
  std::vector<int> firsts = {0};
  kiln::Rng random(1, 0);
  for (int cell = 0; cell < side * side * side; ++cell) {
    const Vec3 corner = {float(cell % side), float(cell / side % side), float(cell / side / side)};
    for (int k = random.uniform(4, 12); k > 0; --k) {
      places.push_back({corner.x + random.uniform(0.0F, 0.99F),
                        corner.y + random.uniform(0.0F, 0.99F),
                        corner.z + random.uniform(0.0F, 0.99F)});
    }
    firsts.push_back(static_cast<int>(places.size()));
  }
  const Buffer<Vec3> positions(places);
  const Buffer<int> starts(firsts);
  const auto box = static_cast<float>(side);
  Buffer<Vec3> ours(positions.size());
  Buffer<Vec3> theirs(positions.size());

  const auto force_on = [&](auto p) {
    kiln::Var<Vec3> force;
    const auto x = kiln::cast<int>(p.x);
    const auto y = kiln::cast<int>(p.y);
    const auto z = kiln::cast<int>(p.z);
    for (int dz = -1; dz <= 1; ++dz) {
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          const auto cell = ((z + dz + side) % side * side + (y + dy + side) % side) * side +
                            (x + dx + side) % side;
          kiln::loop(starts[cell], starts[cell + 1], [&](auto j) {
            auto d = p - positions[j];
            d -= box * kiln::rint(d / box);
            const auto r2 = d.x * d.x + d.y * d.y + d.z * d.z;
            if (r2 > 0 && r2 < 1) {
              const auto near = 1 / (r2 + 0.5F);
              const auto sixth = near * near * near;
              force += d * (24 * near * sixth * (2 * sixth - 1));
            }
          });
        }
      }
    }
    return force;
  };
  const kiln::Kernel reference = reference_of("cell_forces", {{"SIDE", side}});
  race.run([&] { kiln::transform(positions, ours, force_on); },
           [&] { reference(kiln::Grid{positions.size()}, positions, starts, theirs); }, ours,
           theirs);
}

// The Lorenz system by the classical Runge-Kutta method.
RACE(lorenz) {
  const std::size_t n = race.size / 16;
  const int steps = 100;
  const float dt = 0.005F;
  const Buffer<float> starts = noise(n, 1);
  Buffer<Vec3> ours(n);
  Buffer<Vec3> theirs(n);
  const auto slope = [](auto s) {
    return kiln::make<Vec3>(10 * (s.y - s.x), s.x * (28 - s.z) - s.y, s.x * s.y - 8 * s.z / 3);
  };
  const auto solve = [&](auto start) {
    kiln::Var<Vec3> s(kiln::make<Vec3>(start, 1, 1));
    kiln::loop(0, steps, [&] {
      const auto k1 = slope(s);
      const auto k2 = slope(s + k1 * dt / 2);
      const auto k3 = slope(s + k2 * dt / 2);
      const auto k4 = slope(s + k3 * dt);
      s += (k1 + 2 * k2 + 2 * k3 + k4) * (dt / 6);
    });
    return s;
  };
  const kiln::Kernel reference = reference_of("lorenz", {{"STEPS", steps}});
  race.run([&] { kiln::transform(starts, ours, solve); },
           [&] { reference(kiln::Grid{n}, starts, theirs); }, ours, theirs);
}
