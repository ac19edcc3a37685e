// Molecular dynamics: native loops, and a class template with operators. Checks the forces against
// a host loop over all pairs, and that the energy is kept.
#include "60_molecules.hpp"

#include <cmath>
#include <iostream>

using namespace molecules;

namespace {

// The largest error of a force, over the largest force.
float error_of(const Box& box, const std::vector<Vec3<float>>& places,
               const std::vector<Vec3<float>>& forces) {
  float error = 0, largest = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    Vec3<float> force = {};
    for (std::size_t j = 0; j < places.size(); ++j) {
      const Vec3<float> d = box.shortest(places[i] - places[j]);
      const float r2 = d.square();
      if (j != i && r2 < cutoff * cutoff)
        force += d * (48 * std::pow(r2, -7.0F) - 24 * std::pow(r2, -4.0F));
    }
    error = std::max(error, (force - forces[i]).square());
    largest = std::max(largest, force.square());
  }
  return std::sqrt(error / largest);
}

}  // namespace

int main() {
  const Box box = {5};
  Vectors places(lattice(box));
  Vectors speeds(places.size(), Vec3<float>{}), forces(places.size());
  kiln::Buffer<float> energies(places.size());
  kiln::Buffer<int> starts(box.cells * box.cells * box.cells + 1);
  const auto update_forces = [&] {
    sort_into_cells(box, places, speeds, starts);
    find_forces(box, places, starts, forces, energies);
  };
  const auto kinetic = [&] {
    return kiln::sum(speeds | kiln::views::transform([](auto v) { return v.square() / 2; }));
  };
  const float dt = 0.002F;
  const auto kick = [&] {
    kiln::transform(speeds, forces, speeds, [=](auto v, auto f) { return v + f * (dt / 2); });
  };

  update_forces();
  const float before = kiln::sum(energies);
  for (int step = 0; step < 200; ++step) {
    kick();
    kiln::transform(places, speeds, places,
                    [=](auto p, auto v) { return box.wrapped(p + v * dt); });
    update_forces();
    kick();
  }

  const float drift = std::abs(kiln::sum(energies) + kinetic() - before) / kinetic();
  const float error = error_of(box, places.to_vector(), forces.to_vector());
  std::cout << places.size() << " molecules\nerror of the forces: " << error
            << "\ndrift of the energy, over the kinetic energy: " << drift << '\n';
  return error < 1e-4F && drift < 1e-2F ? 0 : 1;
}
