// What the lambdas of `nbody_tiles` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

kernel void nbody_tiles(global const float* bodies, global float* accelerations) {
  local float4 tile[BODIES];
  const int i = get_global_id(0), item = get_local_id(0);
  const float4 own = vload4(i, bodies);
  float3 pull = 0;
  for (int t = 0; t < N / BODIES; ++t) {
    tile[item] = vload4(t * BODIES + item, bodies);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < BODIES; ++k) {
      const float4 other = tile[k];
      const float3 d = other.xyz - own.xyz;
      const float near = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
      pull += d * (other.w * near * near * near);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  vstore3(pull, i, accelerations);
}
