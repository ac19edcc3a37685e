// What the lambdas of `cavity` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

enum { fluid, wall, lid };
constant int along_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int along_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
constant float weights[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                             1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

kernel void cavity(global const uchar* cells, global const float* from, global float* to,
                   float rate) {
  const int n = SIDE * SIDE, i = get_global_id(0);
  if (cells[i] != fluid) return;
  float f[9];
  float density = 0, x = 0, y = 0;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const int source = i - along_y[k] * SIDE - along_x[k];
    switch (cells[source]) {
      case fluid: f[k] = from[k * n + source]; break;
      case lid: f[k] = from[opposite[k] * n + i] + 6 * weights[k] * along_x[k] * 0.1f; break;
      default: f[k] = from[opposite[k] * n + i];
    }
    density += f[k];
    x += f[k] * along_x[k];
    y += f[k] * along_y[k];
  }
  x /= density;
  y /= density;
#pragma unroll
  for (int k = 0; k < 9; ++k) {
    const float along = x * along_x[k] + y * along_y[k];
    const float equilibrium =
        weights[k] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (x * x + y * y));
    to[k * n + i] = f[k] + rate * (equilibrium - f[k]);
  }
}
