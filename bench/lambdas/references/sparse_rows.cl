// What the lambdas of `sparse_rows` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void sparse_rows(global const int* offsets, global const int* columns,
                        global const float* values, global const float* x, global float* y) {
  const int row = get_global_id(0);
  float total = 0;
  for (int k = offsets[row]; k < offsets[row + 1]; ++k) total += values[k] * x[columns[k]];
  y[row] = total;
}
