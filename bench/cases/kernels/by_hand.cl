// The kernels of the examples, as one would write them in OpenCL C.

#define BODIES 128

kernel void accelerate(global const float4* bodies, global float* accelerations, float softening) {
  local float4 tile[BODIES];
  const float4 own = bodies[get_global_id(0)];
  float3 pull = 0;
  for (int t = 0; t < get_num_groups(0); ++t) {
    tile[get_local_id(0)] = bodies[t * BODIES + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < BODIES; ++k) {
      const float4 other = tile[k];
      const float3 d = other.xyz - own.xyz;
      const float near = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
      pull += d * (other.w * near * near * near);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  vstore3(pull, get_global_id(0), accelerations);
}

#define SIDE 16

kernel void multiply(global const float* a, global const float* b, global float* c, int rows,
                     int inner, int columns) {
  local float of_a[SIDE][SIDE];
  local float of_b[SIDE][SIDE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float total = 0;
  for (int first = 0; first < inner; first += SIDE) {
    of_a[y][x] = row < rows && first + x < inner ? a[row * inner + first + x] : 0;
    of_b[y][x] = first + y < inner && column < columns ? b[(first + y) * columns + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < SIDE; ++k) total += of_a[y][k] * of_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns) c[row * columns + column] = total;
}

float normal_cdf(float x) { return 0.5f * erfc(x * -M_SQRT1_2_F); }

kernel void price(global const float* spot, global const float* strike, global const float* years,
                  global float* prices, float rate, float volatility) {
  const size_t i = get_global_id(0);
  const float spread = volatility * sqrt(years[i]);
  const float d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
  prices[i] = spot[i] * normal_cdf(d1) - strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - spread);
}
