// What the lambdas of `matrix_tiles` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void matrix_tiles(global const float* a, global const float* b, global float* c) {
  local float of_a[SIDE][SIDE];
  local float of_b[SIDE][SIDE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float total = 0;
  for (int first = 0; first < N; first += SIDE) {
    of_a[y][x] = row < N && first + x < N ? a[row * N + first + x] : 0;
    of_b[y][x] = first + y < N && column < N ? b[(first + y) * N + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < SIDE; ++k) total = fma(of_a[y][k], of_b[k][x], total);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < N && column < N) c[row * N + column] = total;
}
