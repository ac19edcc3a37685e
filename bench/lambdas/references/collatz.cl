// What the lambdas of `collatz` are timed against, as one would first write it in OpenCL C.
kernel void collatz(global int* lengths) {
  const int i = get_global_id(0);
  int steps = 0;
  for (long v = i + 1; v != 1; ++steps) v = v % 2 == 0 ? v / 2 : 3 * v + 1;
  lengths[i] = steps;
}
