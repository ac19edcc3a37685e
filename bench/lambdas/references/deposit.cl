// What the lambdas of `deposit` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void deposit(global const float* places, global int* grid) {
  const float x = places[get_global_id(0)] * POINTS;
  const int left = x, part = (x - left) * 1024;
  atomic_add(&grid[left], 1024 - part);
  atomic_add(&grid[left + 1], part);
}
