// The pull of every body on every other, through tiles in local memory.
#pragma once

#include <kiln/kiln.hpp>

using Vec3 = kiln::Vec<float, 3>;

struct alignas(16) Body {
  Vec3 position;
  float mass;
};
KILN_STRUCT(Body, position, mass);

inline constexpr int bodies_per_tile = 128;
inline constexpr float softening = 0.01F;

/// The number of bodies is a multiple of the tile's. Pad it with bodies that have no mass.
inline void accelerate(const kiln::Buffer<Body>& bodies, kiln::Buffer<Vec3>& accelerations) {
  kiln::launch(kiln::Grid{bodies.size()}.with_group(bodies_per_tile), [&](auto item) {
    const kiln::LocalArray<Body> tile(bodies_per_tile);
    const auto own = bodies[item.global_id(0)];
    kiln::Var<Vec3> pull;
    kiln::loop(0, item.group_count(0), [&](auto t) {
      tile[item.local_id(0)] = bodies[t * bodies_per_tile + item.local_id(0)];
      item.barrier();
      kiln::loop(0, bodies_per_tile, [&](auto k) {
        const auto other = tile[k];
        const auto d = other.position - own.position;
        const auto near = kiln::rsqrt(kiln::dot(d, d) + softening);
        pull += d * (other.mass * near * near * near);
      });
      item.barrier();
    });
    accelerations[item.global_id(0)] = pull;
  });
}
