// A path tracer. Outside a kernel, the same functions compute on the host.
#pragma once

#include <cstdint>

#include "62_scene.hpp"

namespace tracer {

template <class T>
struct Ray {
  [[nodiscard]] Vec3<T> at(const T& t) const { return origin + direction * t; }

  Vec3<T> origin, direction;
};

using Float = kiln::Value<float>;
using Int = kiln::Value<int>;

struct Random {
  Float next() {
    state = state * 747796405U + 2891336453U;
    const auto word = (state >> ((state >> 28) + 4) ^ state) * 277803737U;
    return kiln::cast<float>((word >> 22 ^ word) >> 8) * 0x1p-24F;
  }
  Vec3<Float> direction() {
    const auto z = 2 * next() - 1;
    const auto angle = 6.2831853F * next();
    const auto r = kiln::sqrt(1 - z * z);
    return {r * kiln::cos(angle), r * kiln::sin(angle), z};
  }

  kiln::Value<std::uint32_t> state;
};

struct Hit {
  Float distance = 1e9F;
  Int sphere = -1;
};

/// `spheres` and `nodes` are buffers, or tables on the host.
Hit nearest(const Ray<Float>& ray, const auto& spheres, const auto& nodes) {
  const Vec3<Float> inverse = {1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
  Hit hit;
  Int at = 0;
  for (auto _ : kiln::forever()) {
    if (at == static_cast<int>(nodes.size())) return hit;
    const auto node = nodes[at];
    const auto a = (node.low - ray.origin) * inverse, b = (node.high - ray.origin) * inverse;
    Float enters = 0, leaves = hit.distance;
    for (int axis = 0; axis < 3; ++axis) {
      enters = kiln::max(enters, kiln::min(a[axis], b[axis]));
      leaves = kiln::min(leaves, kiln::max(a[axis], b[axis]));
    }
    if (enters > leaves) {
      at = node.skip;
      continue;
    }
    ++at;
    if (node.sphere < 0) continue;
    const auto sphere = spheres[node.sphere];
    const auto to = sphere.centre - ray.origin;
    const auto along = to.dot(ray.direction);
    const auto inside = along * along - to.dot(to) + sphere.radius * sphere.radius;
    if (inside < 0) continue;
    auto t = along - kiln::sqrt(inside);
    if (t < 0.01F) t = along + kiln::sqrt(inside);
    if (t >= 0.01F && t < hit.distance) hit = {t, node.sphere};
  }
}

inline Vec3<Float> reflected(const Vec3<Float>& v, const Vec3<Float>& normal) {
  return v - normal * (2 * v.dot(normal));
}

inline Vec3<Float> through_glass(const Vec3<Float>& v, const Vec3<Float>& outward,
                                 const Float& chance) {
  const auto facing = v.dot(outward);
  const auto normal = outward * kiln::select(facing < 0, 1.0F, -1.0F);
  const auto ratio = kiln::select(facing < 0, 1 / 1.5F, 1.5F);
  const auto cosine = kiln::abs(facing);
  const auto rest = 1 - ratio * ratio * (1 - cosine * cosine);
  const auto grazing = 1 - cosine;
  if (rest < 0 || chance < 0.04F + 0.96F * grazing * grazing * grazing * grazing * grazing)
    return reflected(v, normal);
  return v * ratio + normal * (ratio * cosine - kiln::sqrt(rest));
}

Vec3<Float> radiance(Ray<Float> ray, Random& random, const auto& spheres, const auto& nodes) {
  Vec3<Float> kept = {1, 1, 1};
  for ([[maybe_unused]] auto bounce : kiln::range(8)) {
    const Hit hit = nearest(ray, spheres, nodes);
    if (hit.sphere < 0) {
      const auto up = 0.5F * ray.direction.y + 0.5F;
      return kept * Vec3<Float>{1 - 0.5F * up, 1 - 0.3F * up, 1};
    }
    const auto sphere = spheres[hit.sphere];
    ray.origin = ray.at(hit.distance);
    const auto normal = (ray.origin - sphere.centre) * (1 / sphere.radius);
    switch (sphere.material) {
      case Material::metal:
        ray.direction = reflected(ray.direction, normal) + random.direction() * 0.05F;
        break;
      case Material::glass:
        ray.direction = through_glass(ray.direction, normal, random.next());
        break;
      default: ray.direction = normal + random.direction() * 0.999F;
    }
    ray.direction = ray.direction.unit();
    kept = kept * sphere.colour;
  }
  return {0, 0, 0};
}

Vec3<Float> shade(const Int& pixel, int width, int height, int samples, const auto& spheres,
                  const auto& nodes) {
  Random random = {kiln::cast<std::uint32_t>(pixel) * 2654435761U};
  Vec3<Float> total = {0, 0, 0};
  for ([[maybe_unused]] auto sample : kiln::range(samples)) {
    const auto x = (pixel % width + random.next() - 0.5F * width) / height;
    const auto y = (0.5F * height - pixel / width - random.next()) / height;
    total = total +
            radiance({{0, 2, 8}, Vec3<Float>{x, y - 0.25F, -1.6F}.unit()}, random, spheres, nodes);
  }
  return total * (1.0F / samples);
}

inline void render(int width, int samples, const kiln::Buffer<Sphere>& spheres,
                   const kiln::Buffer<Node>& nodes, kiln::Buffer<Vec3<float>>& light) {
  const int pixels = static_cast<int>(light.size());
  kiln::transform(kiln::views::iota(0, pixels), light, [&](auto pixel) {
    return shade(pixel, width, pixels / width, samples, spheres, nodes);
  });
}

}  // namespace tracer
