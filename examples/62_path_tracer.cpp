// Usage: 62_path_tracer [OUT.png]
// Spheres of three materials under a sky: loops that break, continue and return, a switch, and
// class templates. Checks some pixels against the host, which tries every sphere rather than the
// tree.
#include "62_path_tracer.hpp"

#include <iostream>

#include "picture.hpp"

using namespace tracer;

int main(int argc, char** argv) try {
  const int width = 480, height = 270, samples = 16;
  const Scene scene;
  kiln::Buffer<Vec3<float>> light(std::size_t{width} * height);
  render(width, samples, kiln::Buffer(scene.spheres), kiln::Buffer(scene.nodes), light);
  const auto pixels = kiln::transform(light, [](auto c) {
    return kiln::saturate_cast<Pixel>(
        255 * kiln::sqrt(kiln::make<kiln::Vec<float, 4>>(c.x, c.y, c.z, 1)));
  });
  write_png(argc > 1 ? argv[1] : "spheres.png", {width, height, pixels.to_vector()});

  std::vector<Node> list;
  for (int k = 0; k < std::ssize(scene.spheres); ++k)
    list.push_back({{-1e3F, -1e3F, -1e3F}, k + 1, {1e3F, 1e3F, 1e3F}, k});
  // A sine that rounds otherwise can send a path elsewhere, so a few pixels may differ.
  int checked = 0, alike = 0;
  for (int pixel = 0; pixel < width * height; pixel += 3001, ++checked) {
    const auto wanted =
        shade(pixel, width, height, samples, kiln::table(scene.spheres), kiln::table(list));
    const Vec3<float> error = kiln::host_value(wanted) - light.get(pixel);
    alike += error.dot(error) < 1e-5F ? 1 : 0;
  }
  std::cout << alike << " of " << checked << " pixels are as on the host\n";
  return 10 * alike >= 9 * checked ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
