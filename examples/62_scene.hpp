// The spheres of the path tracer, and the tree of boxes that the host builds over them.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <kiln/kiln.hpp>

namespace tracer {

template <class T>
struct Vec3 {
  T x, y, z;

  Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(const Vec3& o) const { return {x * o.x, y * o.y, z * o.z}; }
  Vec3 operator*(const T& s) const { return {x * s, y * s, z * s}; }
  const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] T dot(const Vec3& o) const { return x * o.x + y * o.y + z * o.z; }
  [[nodiscard]] Vec3 unit() const { return *this * (1 / kiln::sqrt(dot(*this))); }
};
KILN_TEMPLATE_STRUCT(Vec3, x, y, z);

enum class Material { matte, metal, glass };
KILN_ENUM(Material, matte, metal, glass);

struct Sphere {
  Vec3<float> centre;
  float radius;
  Vec3<float> colour;
  Material material;
};
KILN_STRUCT(Sphere, centre, radius, colour, material);

/// Nodes lie depth first, so a ray that meets a box goes on to the next node, and any other to
/// `skip`.
struct Node {
  Vec3<float> low;
  int skip;
  Vec3<float> high;
  int sphere;  ///< Of a leaf. Other nodes have -1.
};
KILN_STRUCT(Node, low, skip, high, sphere);

inline void add_nodes(std::vector<Sphere>& spheres, int first, int last, std::vector<Node>& nodes) {
  Node node = {{1e9F, 1e9F, 1e9F}, 0, {-1e9F, -1e9F, -1e9F}, last - first == 1 ? first : -1};
  for (int k = first; k < last; ++k) {
    const auto [c, r, colour, material] = spheres[k];
    node.low = {std::min(node.low.x, c.x - r), std::min(node.low.y, c.y - r),
                std::min(node.low.z, c.z - r)};
    node.high = {std::max(node.high.x, c.x + r), std::max(node.high.y, c.y + r),
                 std::max(node.high.z, c.z + r)};
  }
  const std::size_t own = nodes.size();
  nodes.push_back(node);
  if (node.sphere < 0) {
    // The ground comes first, and gets a branch of its own.
    const int middle = first == 0 ? 1 : (first + last) / 2;
    const int axis = node.high.x - node.low.x > node.high.z - node.low.z ? 0 : 2;
    std::sort(spheres.begin() + std::max(first, 1), spheres.begin() + last,
              [=](const Sphere& a, const Sphere& b) { return a.centre[axis] < b.centre[axis]; });
    add_nodes(spheres, first, middle, nodes);
    add_nodes(spheres, middle, last, nodes);
  }
  nodes[own].skip = static_cast<int>(nodes.size());
}

struct Scene {
  /// Three large spheres among many small ones, on a ground.
  Scene() {
    spheres = {{{0, -200, 0}, 200, {0.5F, 0.5F, 0.5F}, Material::matte},
               {{-2.1F, 1, 0}, 1, {0.7F, 0.25F, 0.15F}, Material::matte},
               {{0, 1, 0}, 1, {1, 1, 1}, Material::glass},
               {{2.1F, 1, 0}, 1, {0.8F, 0.7F, 0.5F}, Material::metal}};
    kiln::Rng random(3, 0);
    for (int k = 0; k < 400; ++k) {
      const float x = static_cast<float>(k % 20 - 10) + random.uniform(0.2F, 0.8F);
      const float z = static_cast<float>(k / 20 % 20 - 14) + random.uniform(0.2F, 0.8F);
      if (std::abs(x) < 3.3F && std::abs(z) < 1.2F) continue;
      const Vec3<float> colour = {random.uniform(), random.uniform(), random.uniform()};
      const auto material = static_cast<Material>(random.below(8) / 3);
      spheres.push_back({{x, 0.2F - (x * x + z * z) / 400, z},
                         0.2F,
                         material == Material::glass ? Vec3<float>{1, 1, 1} : colour,
                         material});
    }
    add_nodes(spheres, 0, static_cast<int>(spheres.size()), nodes);
  }

  std::vector<Sphere> spheres;
  std::vector<Node> nodes;
};

}  // namespace tracer
