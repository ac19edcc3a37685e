// Heat spreads over a plate that is cut across MPI ranks: mpirun -n 4 50_heat_mpi
// The stencil sends the rows at the ends of each part while the interior is computed.
#include <cmath>
#include <cstdio>
#include <numbers>

#include <kiln/kiln.hpp>
#include <kiln/mpi.hpp>

namespace {

namespace views = kiln::views;

constexpr int side = 250;
constexpr int steps = 200;
constexpr float rate = 0.2f;

bool simulate(const kiln::Team& team) {
  kiln::Distributed<float> now(team, side * side), next(team, side * side);
  constexpr float wave = 4 * 2 * std::numbers::pi_v<float> / side;
  kiln::tabulate(now, [=](auto i) {
    return kiln::sin(wave * kiln::cast<float>(i / side)) *
           kiln::sin(wave * kiln::cast<float>(i % side));
  });
  const float before = kiln::sum(now * now);

  const auto diffuse = views::stencil(kiln::edge::wrap, [=](auto at) {
    return at(0, 0) + rate * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4.0f * at(0, 0));
  });
  for (int step = 0; step < steps; ++step) {
    next = now | views::reshape(side, side) | diffuse;
    swap(now, next);
  }

  // On a torus, each step shrinks this wave by one factor.
  const double expected = std::pow(1 - 4 * rate * (1 - std::cos(double{wave})), steps);
  const double decay = std::sqrt(kiln::sum(now * now) / before);
  if (team.rank() == 0) {
    std::printf("%zu ranks: the wave fell to %.5f; theory gives %.5f\n", team.size(), decay,
                expected);
  }
  return std::abs(decay / expected - 1) < 1e-3;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool right = simulate(kiln::mpi::team(MPI_COMM_WORLD));
  MPI_Finalize();
  return right ? 0 : 1;
}
