// What the lambdas of `molecules` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void molecules(global const float* places, global const int* starts, global float* forces,
                      global float* energies) {
  const int i = get_global_id(0);
  if (i >= COUNT) return;
  const float cutoff = 2.5f, width = cutoff * CELLS;
  const float3 p = vload3(i, places);
  const int3 c = min(convert_int3(p * (1 / cutoff)), CELLS - 1);
  float3 force = 0;
  float energy = 0;
  for (int dz = -1; dz < 2; ++dz) {
    for (int dy = -1; dy < 2; ++dy) {
      for (int dx = -1; dx < 2; ++dx) {
        const int cell = ((c.z + dz + CELLS) % CELLS * CELLS + (c.y + dy + CELLS) % CELLS) * CELLS +
                         (c.x + dx + CELLS) % CELLS;
        const int last = starts[cell + 1];
        for (int j = starts[cell]; j < last; ++j) {
          float3 d = p - vload3(j, places);
          d -= width * rint(d * (1 / width));
          const float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
          if (j == i || r2 >= cutoff * cutoff) continue;
          const float inverse = 1 / r2;
          const float sixth = inverse * inverse * inverse;
          force += d * (24 * inverse * sixth * (2 * sixth - 1));
          energy += 2 * sixth * (sixth - 1) + 0.00815845f;
        }
      }
    }
  }
  vstore3(force, i, forces);
  energies[i] = energy;
}
