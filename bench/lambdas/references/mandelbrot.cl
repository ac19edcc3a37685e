// What the lambdas of `mandelbrot` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global int* picture) {
  const int column = get_global_id(0), row = get_global_id(1);
  const float cx = (float)column * 3 / N - 2, cy = (float)row * 3 / N - 1.5f;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < 256 && x * x + y * y < 4) {
    const float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    ++steps;
  }
  picture[row * N + column] = steps;
}
