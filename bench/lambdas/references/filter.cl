// What the lambdas of `filter_*` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void filter(global const float* signal, global const float* weights, global float* out) {
  const int i = get_global_id(0);
  float total = 0;
  for (int k = 0; k < TAPS; ++k) total += weights[k] * signal[(i - k + N) % N];
  out[i] = total;
}
