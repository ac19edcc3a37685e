// What the lambdas of `ray_spheres` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

float dot3(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

kernel void ray_spheres(global const float* spheres, global float* picture) {
  const int column = get_global_id(0), row = get_global_id(1);
  const float x = (float)column / N - 0.5f, y = (float)row / N - 0.5f;
  const float3 ray = (float3)(x, y, 1) / sqrt(x * x + y * y + 1);
  float nearest = 1e30f, light = 0.1f;
  for (int s = 0; s < COUNT; ++s) {
    const float3 centre =
        (float3)(4 * spheres[4 * s] - 2, 4 * spheres[4 * s + 1] - 2, 4 * spheres[4 * s + 2] + 3);
    const float radius = 0.2f + 0.3f * spheres[4 * s + 3];
    const float along = dot3(centre, ray);
    const float gap = radius * radius - (dot3(centre, centre) - along * along);
    if (gap <= 0) continue;
    const float distance = along - sqrt(gap);
    if (distance >= nearest) continue;
    nearest = distance;
    light = max((ray.y * distance - centre.y) / radius, 0.0f);
  }
  picture[row * N + column] = light;
}
