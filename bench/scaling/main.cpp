// kiln-scaling: weak scaling over 1, 2, 4, ... ranks, each with the same amount of work.
// For single-threaded ranks on PoCL: POCL_MAX_PTHREAD_COUNT=1 mpirun -n $(nproc) kiln-scaling
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <numbers>
#include <thread>

#include <kiln/kiln.hpp>
#include <kiln/mpi.hpp>

namespace {

namespace views = kiln::views;
using Word = std::uint32_t;

constexpr std::int64_t samples_per_rank = 1 << 25;
constexpr std::int64_t words_per_rank = 1 << 23;
constexpr std::int64_t row = 1 << 11;

void require(bool right) {
  if (!right) throw kiln::Error("WRONG RESULT");
}

// The median time until all members are done, with an untimed `prepare` before each run.
double median_seconds(const kiln::Team& team, const auto& prepare, const auto& work) {
  std::array<double, 7> times{};
  for (double& time : times) {
    prepare();
    team.finish();
    const double start = MPI_Wtime();
    work();
    team.finish();
    time = MPI_Wtime() - start;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double median_seconds(const kiln::Team& team, const auto& work) {
  return median_seconds(
      team, [] {}, work);
}

struct Figures {
  double copy, monte_carlo, stencil, sort;  ///< In seconds.
  double sort_memory;                       ///< The fullest rank's peak, in shares.
};

Figures measure(MPI_Comm ranks) {
  const kiln::Executor executor(kiln::mpi::team(ranks).local_executors()[0].device());
  const kiln::Team team = kiln::mpi::team(ranks, executor);
  const auto members = static_cast<std::int64_t>(team.size());
  Figures figures{};

  kiln::Distributed<Word> x(team, members * words_per_rank);
  const auto scramble = [&] { kiln::tabulate(x, [](auto i) { return kiln::Rng(1, i).bits(); }); };
  scramble();
  const std::uint64_t checksum = kiln::sum(x);
  figures.sort = median_seconds(team, scramble, [&] { kiln::sort(x); });
  figures.sort_memory =
      static_cast<double>(executor.stats().peak_bytes) / (words_per_rank * sizeof(Word));
  MPI_Allreduce(MPI_IN_PLACE, &figures.sort_memory, 1, MPI_DOUBLE, MPI_MAX, ranks);
  const auto falls = views::stencil(kiln::edge::clamp, [](auto at) { return at(1) < at(0); });
  require(kiln::sum(x) == checksum && kiln::none_of(kiln::Distributed(x | falls)));

  auto y = x.clone();
  figures.copy = median_seconds(team, [&] { y = x; });
  const auto spread = views::stencil(kiln::edge::wrap, [](auto at) {
    return (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) - 3U * at(0, 0);
  });
  const auto grid = x | views::reshape(members * words_per_rank / row, row);
  figures.stencil = median_seconds(team, [&] { y = grid | spread; });
  require(static_cast<Word>(kiln::sum(y)) == static_cast<Word>(checksum));

  const auto hits_circle = [](auto i) {
    kiln::Rng random(2024, i);
    const auto u = random.uniform();
    const auto v = random.uniform();
    return u * u + v * v < 1.0f;
  };
  const auto samples = views::iota(0, members * samples_per_rank);
  figures.monte_carlo = median_seconds(team, [&] {
    const auto hits = static_cast<double>(kiln::count_if(team, samples, hits_circle));
    require(std::abs(4 * hits / static_cast<double>(samples.size()) - std::numbers::pi) < 2e-3);
  });
  return figures;
}

// A rank that spun while it waited would take memory bandwidth or a core from those that work.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void report(int rank, int size) {
  if (rank == 0) {
    fmt::print("device: {}\n\n", kiln::default_device().name());
    fmt::print("| ranks | {:>17} | {:>17} | {:>17} | {:>17} | sort memory |\n", "copy",
               "Monte Carlo", "stencil", "sort");
    fmt::print("|   --: |{0:>18} |{0:>18} |{0:>18} |{0:>18} |         --: |\n", "--:");
  }
  Figures alone{};
  for (int count = 1;; count = std::min(2 * count, size)) {
    MPI_Comm ranks = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &ranks);
    if (rank < count) {
      const Figures now = measure(ranks);
      MPI_Comm_free(&ranks);
      if (count == 1) alone = now;
      const auto cell = [&](double Figures::*time) {
        return fmt::format("{:8.2f} ms {:4.0f}%", now.*time * 1e3, 100 * alone.*time / now.*time);
      };
      if (rank == 0) {
        fmt::print("| {:>5} | {} | {} | {} | {} | {:9.2f} x |\n", count, cell(&Figures::copy),
                   cell(&Figures::monte_carlo), cell(&Figures::stencil), cell(&Figures::sort),
                   now.sort_memory);
      }
    }
    sleep_until_all_arrive();
    if (count == size) return;
  }
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0, rank = 0, size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  try {
    report(rank, size);
  } catch (const kiln::Error& error) {
    fmt::print(stderr, "kiln-scaling: {}\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
