// What the lambdas of `counters` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void counters(global const int* keys, global const int* amounts, global long* totals) {
  const int i = get_global_id(0);
  atom_add(&totals[keys[i]], (long)amounts[i]);
}
