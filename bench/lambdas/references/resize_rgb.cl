// What the lambdas of `resize_rgb` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
  uchar r, g, b;
} Rgb;

float3 at(global const Rgb* image, int y, int x) {
  const Rgb pixel = image[y * SMALL + x];
  return (float3)(pixel.r, pixel.g, pixel.b);
}

kernel void resize_rgb(global const Rgb* image, global Rgb* out) {
  const int column = get_global_id(0), row = get_global_id(1);
  const float scale = (float)(SMALL - 1) / N;
  const float x = column * scale, y = row * scale;
  const int left = x, top = y;
  const float3 a = at(image, top, left), b = at(image, top, left + 1);
  const float3 c = at(image, top + 1, left), d = at(image, top + 1, left + 1);
  const float3 upper = a + (b - a) * (x - left), lower = c + (d - c) * (x - left);
  const float3 colour = upper + (lower - upper) * (y - top);
  out[row * N + column] = (Rgb){colour.x, colour.y, colour.z};
}
