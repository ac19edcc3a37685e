// Teams, Distributed<T> and their algorithms. <kiln/mpi.hpp> adds teams of MPI ranks.
#pragma once

#include <kiln/distributed/container.hpp>
#include <kiln/distributed/groups.hpp>
#include <kiln/distributed/reduce.hpp>
#include <kiln/distributed/scan.hpp>
#include <kiln/distributed/sort.hpp>
#include <kiln/distributed/team.hpp>
#include <kiln/distributed/transform.hpp>
#include <kiln/distributed/views.hpp>
