// A user's program on the component mpi. It starts no ranks, so it runs wherever it links.
#include <kiln/mpi.hpp>
#include <string_view>

int main() try {
  static_cast<void>(kiln::mpi::team(MPI_COMM_WORLD));
  return 1;
} catch (const kiln::UsageError& error) {
  return std::string_view(error.what()).find("MPI_Init") == std::string_view::npos ? 1 : 0;
}
