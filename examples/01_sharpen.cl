// Pushes each pixel away from its four neighbours, and leaves its opacity alone.

float4 pixel_at(global const uchar4* pixels, long x, long y) {
  const long width = get_global_size(0), height = get_global_size(1);
  return convert_float4(pixels[clamp(y, 0L, height - 1) * width + clamp(x, 0L, width - 1)]);
}

kernel void sharpen(global uchar4* out, global const uchar4* in, float amount) {
  const long x = get_global_id(0), y = get_global_id(1);
  const float4 centre = pixel_at(in, x, y);
  const float4 around = pixel_at(in, x - 1, y) + pixel_at(in, x + 1, y) +
                        pixel_at(in, x, y - 1) + pixel_at(in, x, y + 1);
  const float4 sharp = centre + amount * (4 * centre - around);
  out[y * get_global_size(0) + x] = convert_uchar4_sat_rte((float4)(sharp.xyz, centre.w));
}
