// Teams of MPI ranks. Link with kiln::mpi. The program initialises and finalises MPI itself.
#pragma once

#include <mpi.h>

#include <kiln/distributed.hpp>

namespace kiln::mpi {

/// Collective: a team with one member of equal weight in each rank. The ranks on a node take turns
/// among its devices of the default device's type and platform. If `KILN_DEVICE` is set to anything
/// but `gpu`, each rank takes the device that it names.
[[nodiscard]] Team team(MPI_Comm communicator);

/// Collective: the same, with the executor and the weight that each rank gives.
[[nodiscard]] Team team(MPI_Comm communicator, const Executor& executor, double weight = 1);

}  // namespace kiln::mpi
