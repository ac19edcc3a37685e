// What the lambdas of `lattice_*` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

constant int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float weight[] = {4 / 9.0f,  1 / 9.0f,  1 / 9.0f,  1 / 9.0f, 1 / 9.0f,
                           1 / 36.0f, 1 / 36.0f, 1 / 36.0f, 1 / 36.0f};

kernel void lattice(global const float* from, global float* to) {
  const int x = get_global_id(0), y = get_global_id(1);
  float f[9], density = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; ++q) {
    f[q] = from[(q * N + (y - cy[q] + N) % N) * N + (x - cx[q] + N) % N];
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= density;
  uy /= density;
  for (int q = 0; q < 9; ++q) {
    const float along = cx[q] * ux + cy[q] * uy;
    const float rest =
        weight[q] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    to[(q * N + y) * N + x] = f[q] + 1.2f * (rest - f[q]);
  }
}
