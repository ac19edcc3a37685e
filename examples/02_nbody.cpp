// A cloud of bodies under gravity: structs, vectors and local memory. Checks one acceleration
// against a host loop, and that the momentum stays zero.
#include "02_nbody.hpp"

#include <iostream>
#include <random>

int main() {
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> draw(0, 1);
  std::vector<Body> cloud(8 * std::size_t{bodies_per_tile});
  for (Body& body : cloud) body = {{draw(engine), draw(engine), draw(engine)}, draw(engine) / 512};

  kiln::Buffer<Body> bodies(cloud);
  kiln::Buffer<Vec3> velocities(cloud.size(), Vec3{});
  kiln::Buffer<Vec3> accelerations(cloud.size());
  const float dt = 0.01F;
  for (int step = 0; step < 20; ++step) {
    kiln::transform(bodies, velocities, bodies,
                    [=](auto b, auto v) { return kiln::make<Body>(b.position + dt * v, b.mass); });
    accelerate(bodies, accelerations);
    velocities += dt * accelerations;
  }

  cloud = bodies.to_vector();
  Vec3 expected = {};
  for (const Body& other : cloud) {
    const Vec3 d = other.position - cloud[0].position;
    expected += d * (other.mass / std::pow(kiln::dot(d, d) + softening, 1.5F));
  }
  const float error = kiln::distance(accelerations.get(0), expected) / kiln::length(expected);
  const auto masses = bodies | kiln::views::transform(&Body::mass);
  const float momentum = kiln::length(kiln::sum(masses * velocities));
  std::cout << "error of an acceleration: " << error << "\nmomentum: " << momentum << '\n';
  return error < 1e-4F && momentum < 1e-5F ? 0 : 1;
}
