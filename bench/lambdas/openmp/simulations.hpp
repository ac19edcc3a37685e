// The simulations of the examples as plain C++ with OpenMP, on arrays of the same layout.
#pragma once

namespace lambdas::openmp {

void find_forces(int cells, int count, const void* places, const int* starts, void* forces,
                 float* energies);
void step_cavity(int side, float rate, const void* cells, const float* from, float* to);
void render(int side, int samples, const void* spheres, const void* nodes, int node_count,
            void* light);

}  // namespace lambdas::openmp
