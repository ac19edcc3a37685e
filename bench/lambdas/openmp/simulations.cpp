// The host programs that examples 60 to 62 correspond to, line by line.
#include "bench/lambdas/openmp/simulations.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace lambdas::openmp {
namespace {

struct Vec3 {
  float x, y, z;

  Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(const Vec3& o) const { return {x * o.x, y * o.y, z * o.z}; }
  Vec3 operator*(float s) const { return {x * s, y * s, z * s}; }
  float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] float dot(const Vec3& o) const { return x * o.x + y * o.y + z * o.z; }
  [[nodiscard]] Vec3 unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

enum class Cell : std::uint8_t { fluid, wall, lid };
enum class Material { matte, metal, glass };

struct Sphere {
  Vec3 centre;
  float radius;
  Vec3 colour;
  Material material;
};

struct Node {
  Vec3 low;
  int skip;
  Vec3 high;
  int sphere;
};

struct Random {
  float next() {
    state = state * 747796405U + 2891336453U;
    const std::uint32_t word = (state >> ((state >> 28) + 4) ^ state) * 277803737U;
    return static_cast<float>((word >> 22 ^ word) >> 8) * 0x1p-24F;
  }
  Vec3 direction() {
    const float z = 2 * next() - 1;
    const float angle = 6.2831853F * next();
    const float r = std::sqrt(1 - z * z);
    return {r * std::cos(angle), r * std::sin(angle), z};
  }

  std::uint32_t state;
};

struct Hit {
  float distance = 1e9F;
  int sphere = -1;
};

struct Scene {
  [[nodiscard]] Hit nearest(const Vec3& origin, const Vec3& direction) const {
    const Vec3 inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z};
    Hit hit;
    for (int at = 0; at != node_count;) {
      const Node& node = nodes[at];
      const Vec3 a = (node.low - origin) * inverse, b = (node.high - origin) * inverse;
      float enters = 0, leaves = hit.distance;
      for (int axis = 0; axis < 3; ++axis) {
        enters = std::max(enters, std::min(a[axis], b[axis]));
        leaves = std::min(leaves, std::max(a[axis], b[axis]));
      }
      if (enters > leaves) {
        at = node.skip;
        continue;
      }
      ++at;
      if (node.sphere < 0) continue;
      const Sphere& sphere = spheres[node.sphere];
      const Vec3 to = sphere.centre - origin;
      const float along = to.dot(direction);
      const float inside = along * along - to.dot(to) + sphere.radius * sphere.radius;
      if (inside < 0) continue;
      float t = along - std::sqrt(inside);
      if (t < 0.01F) t = along + std::sqrt(inside);
      if (t >= 0.01F && t < hit.distance) hit = {t, node.sphere};
    }
    return hit;
  }

  const Sphere* spheres;
  const Node* nodes;
  int node_count;
};

Vec3 reflected(const Vec3& v, const Vec3& normal) { return v - normal * (2 * v.dot(normal)); }

Vec3 through_glass(const Vec3& v, const Vec3& outward, float chance) {
  const float facing = v.dot(outward);
  const Vec3 normal = outward * (facing < 0 ? 1.0F : -1.0F);
  const float ratio = facing < 0 ? 1 / 1.5F : 1.5F;
  const float cosine = std::abs(facing);
  const float rest = 1 - ratio * ratio * (1 - cosine * cosine);
  const float grazing = 1 - cosine;
  if (rest < 0 || chance < 0.04F + 0.96F * grazing * grazing * grazing * grazing * grazing)
    return reflected(v, normal);
  return v * ratio + normal * (ratio * cosine - std::sqrt(rest));
}

Vec3 radiance(Vec3 direction, Random& random, const Scene& scene) {
  Vec3 origin = {0, 2, 8}, kept = {1, 1, 1};
  for (int bounce = 0; bounce < 8; ++bounce) {
    const Hit hit = scene.nearest(origin, direction);
    if (hit.sphere < 0) {
      const float up = 0.5F * direction.y + 0.5F;
      return kept * Vec3{1 - 0.5F * up, 1 - 0.3F * up, 1};
    }
    const Sphere& sphere = scene.spheres[hit.sphere];
    origin = origin + direction * hit.distance;
    const Vec3 normal = (origin - sphere.centre) * (1 / sphere.radius);
    switch (sphere.material) {
      case Material::metal:
        direction = reflected(direction, normal) + random.direction() * 0.05F;
        break;
      case Material::glass: direction = through_glass(direction, normal, random.next()); break;
      default: direction = normal + random.direction() * 0.999F;
    }
    direction = direction.unit();
    kept = kept * sphere.colour;
  }
  return {0, 0, 0};
}

// Idle threads would spin while Kiln has its turn.
void release_threads() { omp_pause_resource_all(omp_pause_soft); }

}  // namespace

void find_forces(int cells, int count, const void* places, const int* starts, void* forces,
                 float* energies) {
  constexpr float cutoff = 2.5F;
  const auto* const all = static_cast<const Vec3*>(places);
  const int n = cells;
  const float width = cutoff * static_cast<float>(n);
  const auto cell_along = [=](float x) {
    return std::min(static_cast<int>(x * (1 / cutoff)), n - 1);
  };
  const auto fold = [=](float x) { return x - width * std::rint(x * (1 / width)); };
#pragma omp parallel for
  for (int i = 0; i < count; ++i) {
    const Vec3 p = all[i];
    const int x = cell_along(p.x), y = cell_along(p.y), z = cell_along(p.z);
    Vec3 force = {};
    float energy = 0;
    for (int dz = -1; dz < 2; ++dz) {
      for (int dy = -1; dy < 2; ++dy) {
        for (int dx = -1; dx < 2; ++dx) {
          const int cell = ((z + dz + n) % n * n + (y + dy + n) % n) * n + (x + dx + n) % n;
          for (int j = starts[cell]; j < starts[cell + 1]; ++j) {
            const Vec3 far = p - all[j];
            const Vec3 d = {fold(far.x), fold(far.y), fold(far.z)};
            const float r2 = d.dot(d);
            if (j == i || r2 >= cutoff * cutoff) continue;
            const float inverse = 1 / r2;
            const float sixth = inverse * inverse * inverse;
            force = force + d * (24 * inverse * sixth * (2 * sixth - 1));
            energy += 2 * sixth * (sixth - 1) + 0.00815845F;
          }
        }
      }
    }
    static_cast<Vec3*>(forces)[i] = force;
    energies[i] = energy;
  }
  release_threads();
}

void step_cavity(int side, float rate, const void* cells, const float* from, float* to) {
  static constexpr int along_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  static constexpr int along_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  static constexpr int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  static constexpr float weights[9] = {4.0F / 9,  1.0F / 9,  1.0F / 9,  1.0F / 9, 1.0F / 9,
                                       1.0F / 36, 1.0F / 36, 1.0F / 36, 1.0F / 36};
  const auto* const kinds = static_cast<const Cell*>(cells);
  const int n = side * side;
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    if (kinds[i] != Cell::fluid) continue;
    std::array<float, 9> f;
    float density = 0, x = 0, y = 0;
    for (int k = 0; k < 9; ++k) {
      const int source = i - along_y[k] * side - along_x[k];
      switch (kinds[source]) {
        case Cell::fluid: f[k] = from[k * n + source]; break;
        case Cell::lid:
          f[k] = from[opposite[k] * n + i] + 6 * weights[k] * along_x[k] * 0.1F;
          break;
        default: f[k] = from[opposite[k] * n + i];
      }
      density += f[k];
      x += f[k] * along_x[k];
      y += f[k] * along_y[k];
    }
    x /= density;
    y /= density;
    for (int k = 0; k < 9; ++k) {
      const float along = x * along_x[k] + y * along_y[k];
      const float equilibrium =
          weights[k] * density * (1 + 3 * along + 4.5F * along * along - 1.5F * (x * x + y * y));
      to[k * n + i] = f[k] + rate * (equilibrium - f[k]);
    }
  }
  release_threads();
}

void render(int side, int samples, const void* spheres, const void* nodes, int node_count,
            void* light) {
  const Scene scene = {static_cast<const Sphere*>(spheres), static_cast<const Node*>(nodes),
                       node_count};
#pragma omp parallel for schedule(dynamic, 64)
  for (int pixel = 0; pixel < side * side; ++pixel) {
    Random random = {pixel * 2654435761U};
    const int row = pixel / side;
    Vec3 total = {};
    for (int sample = 0; sample < samples; ++sample) {
      const float x = (pixel % side + random.next() - 0.5F * side) / side;
      const float y = (0.5F * side - row - random.next()) / side;
      total = total + radiance(Vec3{x, y - 0.25F, -1.6F}.unit(), random, scene);
    }
    static_cast<Vec3*>(light)[pixel] = total * (1.0F / samples);
  }
  release_threads();
}

}  // namespace lambdas::openmp
