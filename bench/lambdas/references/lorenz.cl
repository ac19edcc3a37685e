// What the lambdas of `lorenz` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

float3 slope(float3 s) {
  return (float3)(10 * (s.y - s.x), s.x * (28 - s.z) - s.y, s.x * s.y - 8 * s.z / 3);
}

kernel void lorenz(global const float* starts, global float* ends) {
  const int i = get_global_id(0);
  const float dt = 0.005f;
  float3 s = (float3)(starts[i], 1, 1);
  for (int step = 0; step < STEPS; ++step) {
    const float3 k1 = slope(s);
    const float3 k2 = slope(s + k1 * dt / 2);
    const float3 k3 = slope(s + k2 * dt / 2);
    const float3 k4 = slope(s + k3 * dt);
    s += (k1 + 2 * k2 + 2 * k3 + k4) * (dt / 6);
  }
  vstore3(s, i, ends);
}
