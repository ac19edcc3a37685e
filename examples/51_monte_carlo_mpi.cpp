// Estimates pi on any number of MPI ranks: mpirun -n 4 51_monte_carlo_mpi
// Each sample has a global index, so the count is the same however the work is cut.
#include <cmath>
#include <cstdio>
#include <numbers>

#include <kiln/kiln.hpp>
#include <kiln/mpi.hpp>

namespace {

constexpr std::int64_t samples = 10'000'000;

bool estimate(const kiln::Team& team) {
  const auto hits_circle = [](auto i) {
    kiln::Rng random(2024, i);
    const auto x = random.uniform();
    const auto y = random.uniform();
    return x * x + y * y < 1.0f;
  };
  const auto indices = kiln::views::iota(0, samples);
  const std::size_t hits = kiln::count_if(team, indices, hits_circle);
  if (team.rank() != 0) return true;

  const double pi = 4.0 * static_cast<double>(hits) / samples;
  const std::size_t alone = kiln::count_if(indices, hits_circle);
  std::printf("%zu ranks: pi is about %.5f, from %zu hits; one device counts %zu\n", team.size(),
              pi, hits, alone);
  return hits == alone && std::abs(pi - std::numbers::pi) < 3e-3;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool right = estimate(kiln::mpi::team(MPI_COMM_WORLD));
  MPI_Finalize();
  return right ? 0 : 1;
}
