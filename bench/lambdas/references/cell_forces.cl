// What the lambdas of `cell_forces` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void cell_forces(global const float* positions, global const int* starts,
                        global float* forces) {
  const int i = get_global_id(0);
  const float3 p = vload3(i, positions);
  const int x = p.x, y = p.y, z = p.z;
  const float box = SIDE;
  float3 force = 0;
  for (int dz = -1; dz <= 1; ++dz) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const int cell = ((z + dz + SIDE) % SIDE * SIDE + (y + dy + SIDE) % SIDE) * SIDE +
                         (x + dx + SIDE) % SIDE;
        for (int j = starts[cell]; j < starts[cell + 1]; ++j) {
          float3 d = p - vload3(j, positions);
          d -= box * rint(d / box);
          const float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
          if (r2 > 0 && r2 < 1) {
            const float near = 1 / (r2 + 0.5f);
            const float sixth = near * near * near;
            force += d * (24 * near * sixth * (2 * sixth - 1));
          }
        }
      }
    }
  }
  vstore3(force, i, forces);
}
