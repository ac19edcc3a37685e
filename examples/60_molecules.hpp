// Lennard-Jones molecules in a periodic box, whose neighbours are found through lists of cells.
#pragma once

#include <vector>

#include <kiln/kiln.hpp>

namespace molecules {

template <class T>
struct Vec3 {
  T x, y, z;

  Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(const T& s) const { return {x * s, y * s, z * s}; }
  Vec3& operator+=(const Vec3& o) { return *this = *this + o; }
  [[nodiscard]] T square() const { return x * x + y * y + z * z; }
};
KILN_TEMPLATE_STRUCT(Vec3, x, y, z);

constexpr float cutoff = 2.5F;

/// A cube of cells, each as wide as the cutoff.
struct Box {
  [[nodiscard]] float width() const { return cutoff * static_cast<float>(cells); }

  template <class T>
  [[nodiscard]] auto cell_along(const T& x) const {
    return kiln::min(kiln::cast<int>(x * (1 / cutoff)), cells - 1);
  }
  template <class T>
  [[nodiscard]] auto cell_of(const Vec3<T>& p) const {
    return (cell_along(p.z) * cells + cell_along(p.y)) * cells + cell_along(p.x);
  }
  /// The shortest way between two images.
  template <class T>
  [[nodiscard]] Vec3<T> shortest(const Vec3<T>& d) const {
    const auto fold = [&](const T& x) { return x - width() * kiln::rint(x * (1 / width())); };
    return {fold(d.x), fold(d.y), fold(d.z)};
  }
  template <class T>
  [[nodiscard]] Vec3<T> wrapped(const Vec3<T>& p) const {
    const auto wrap = [&](const T& x) { return x - width() * kiln::floor(x / width()); };
    return {wrap(p.x), wrap(p.y), wrap(p.z)};
  }

  int cells;
};

using Vectors = kiln::Buffer<Vec3<float>>;

/// The molecules of cell `c` lie from `starts[c]` up to `starts[c + 1]`.
inline void find_forces(const Box& box, const Vectors& places, const kiln::Buffer<int>& starts,
                        Vectors& forces, kiln::Buffer<float>& energies) {
  kiln::for_each(kiln::views::iota(0, static_cast<int>(places.size())), [&](auto i) {
    const auto p = places[i];
    const auto x = box.cell_along(p.x), y = box.cell_along(p.y), z = box.cell_along(p.z);
    const int n = box.cells;
    kiln::Value<Vec3<float>> force;
    kiln::Value<float> energy = 0;
    for (auto dz : kiln::range(-1, 2)) {
      for (auto dy : kiln::range(-1, 2)) {
        for (auto dx : kiln::range(-1, 2)) {
          const auto cell = ((z + dz + n) % n * n + (y + dy + n) % n) * n + (x + dx + n) % n;
          for (auto j : kiln::range(starts[cell], starts[cell + 1])) {
            const auto d = box.shortest(p - places[j]);
            const auto r2 = d.square();
            if (j == i || r2 >= cutoff * cutoff) continue;
            const auto inverse = 1 / r2;
            const auto sixth = inverse * inverse * inverse;
            force += d * (24 * inverse * sixth * (2 * sixth - 1));
            energy +=
                2 * sixth * (sixth - 1) + 0.00815845F;  // Half of the pair's, zero at the cutoff.
          }
        }
      }
    }
    forces[i] = force;
    energies[i] = energy;
  });
}

/// Orders the molecules by their cells, and finds where each cell starts.
inline void sort_into_cells(const Box& box, Vectors& places, Vectors& speeds,
                            kiln::Buffer<int>& starts) {
  auto cells = kiln::transform(places, [&](auto p) { return box.cell_of(p); });
  kiln::sort_by_key(cells, kiln::views::zip(places, speeds));
  kiln::tabulate(starts, [&](auto cell) { return kiln::lower_bound(cells, cell); });
}

/// A cubic lattice at the density of a liquid, a little out of order.
inline std::vector<Vec3<float>> lattice(const Box& box) {
  const int side = static_cast<int>(box.width() / 1.1F);
  const float spacing = box.width() / static_cast<float>(side);
  kiln::Rng random(1, 0);
  const auto near = [&](int k) {
    return spacing * (static_cast<float>(k) + random.uniform(0.46F, 0.54F));
  };
  std::vector<Vec3<float>> places;
  for (int k = 0; k < side * side * side; ++k)
    places.push_back({near(k % side), near(k / side % side), near(k / side / side)});
  return places;
}

}  // namespace molecules
