// What the lambdas of `wave_launch` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void wave_launch(global const float* before, global const float* now, global float* next) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == N - 1 || y == N - 1) return;
  const int i = y * N + x;
  next[i] = 2 * now[i] - before[i] +
            0.25f * (now[i - 1] + now[i + 1] + now[i - N] + now[i + N] - 4 * now[i]);
}
