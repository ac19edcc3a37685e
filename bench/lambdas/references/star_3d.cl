// What the lambdas of `star_3d` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

float at(global const float* field, int z, int y, int x) {
  return z >= 0 && z < N && y >= 0 && y < N && x >= 0 && x < N ? field[(z * N + y) * N + x] : 0;
}

kernel void star_3d(global const float* u, global float* out) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  float total = at(u, z, y, x);
  for (int d = 1; d <= 4; ++d) {
    total += (0.1f / d) * (at(u, z - d, y, x) + at(u, z + d, y, x) + at(u, z, y - d, x) +
                           at(u, z, y + d, x) + at(u, z, y, x - d) + at(u, z, y, x + d));
  }
  out[(z * N + y) * N + x] = total;
}
