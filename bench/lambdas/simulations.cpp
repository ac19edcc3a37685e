// The kernels of examples 60 to 62. On a CPU their references are the host programs, with OpenMP.
#include "bench/lambdas/openmp/simulations.hpp"
#include "examples/60_molecules.hpp"
#include "examples/61_cavity.hpp"
#include "examples/62_path_tracer.hpp"
#include "race.hpp"

using namespace lambdas;

namespace {

bool on_host() {
  static const bool cpu = kiln::default_device().type() == kiln::ocl::DeviceType::cpu;
  return cpu;
}

// The reference's results on the device, wherever it ran.
template <class T>
struct Results {
  explicit Results(const std::vector<T>& first) : host(first), device(first) {}

  // Rounding can send a ray elsewhere, so this takes the sum of the errors.
  template <class F>
  bool agree(const Buffer<T>& ours, const F& number) {
    if (on_host()) device = host;
    const auto theirs = device | views::transform(number);
    const auto errors = kiln::abs((ours | views::transform(number)) - theirs);
    return kiln::sum(errors) < 2e-3F * kiln::sum(kiln::abs(theirs));
  }

  std::vector<T> host;
  Buffer<T> device;
};

constexpr auto of_vector = [](auto v) { return v.x + 2 * v.y + 4 * v.z; };

}  // namespace

RACE(molecules) {
  using namespace molecules;
  const Box box = {std::max(race.side(3) / 6, 3)};
  Vectors places(lattice(box)), speeds(places.size(), Vec3<float>{}), forces(places.size());
  const int n = static_cast<int>(places.size());
  Buffer<int> starts(box.cells * box.cells * box.cells + 1);
  Buffer<float> energies(n);
  sort_into_cells(box, places, speeds, starts);

  Results theirs(std::vector<Vec3<float>>(places.size()));
  std::vector<float> host_energies(n);
  const kiln::Kernel kernel = reference_of("molecules", {{"CELLS", box.cells}, {"COUNT", n}});
  const auto reference = [&, all = places.to_vector(), firsts = starts.to_vector()] {
    if (!on_host())
      return kernel(kiln::Grid{(n + 255) / 256 * 256}, places, starts, theirs.device, energies);
    openmp::find_forces(box.cells, n, all.data(), firsts.data(), theirs.host.data(),
                        host_energies.data());
  };
  race.run([&] { find_forces(box, places, starts, forces, energies); }, reference,
           [&] { return theirs.agree(forces, of_vector); });
}

RACE(cavity) {
  using namespace cavity;
  const int side = race.side(2);
  const float rate = 1.7F;
  const Buffer<Cell> cells(walls(side));
  Buffer<float> ours(at_rest(side));
  const Buffer<float> from = ours * (0.9F + 0.2F * noise(ours.size(), 1));

  Results theirs(at_rest(side));
  const kiln::Kernel kernel = reference_of("cavity", {{"SIDE", side}});
  const auto reference = [&, kinds = walls(side), shares = from.to_vector()] {
    if (!on_host()) return kernel(kiln::Grid{cells.size()}, cells, from, theirs.device, rate);
    openmp::step_cavity(side, rate, kinds.data(), shares.data(), theirs.host.data());
  };
  race.run([&] { step(side, rate, cells, from, ours); }, reference,
           [&] { return theirs.agree(ours, std::identity{}); });
}

RACE(path_tracer) {
  using namespace tracer;
  const int side = race.side(2) / 4, samples = 4;
  const Scene scene;
  const Buffer spheres(scene.spheres);
  const Buffer nodes(scene.nodes);
  const int count = static_cast<int>(nodes.size());
  Buffer<Vec3<float>> ours(side * side);

  Results theirs(std::vector<Vec3<float>>(ours.size()));
  const kiln::Kernel kernel =
      reference_of("path_tracer", {{"SIDE", side}, {"SAMPLES", samples}, {"NODES", count}});
  const auto reference = [&] {
    if (!on_host()) return kernel(kiln::Grid{ours.size()}, spheres, nodes, theirs.device);
    openmp::render(side, samples, scene.spheres.data(), scene.nodes.data(), count,
                   theirs.host.data());
  };
  race.run([&] { render(side, samples, spheres, nodes, ours); }, reference,
           [&] { return theirs.agree(ours, of_vector); });
}
