// What the lambdas of `blur` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void blur(global const float* image, global float* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  float total = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      total += image[clamp(y + dy, 0, N - 1) * N + clamp(x + dx, 0, N - 1)] /
               (1 << (abs(dy) + abs(dx)));
    }
  }
  out[y * N + x] = total / 6.25f;
}
