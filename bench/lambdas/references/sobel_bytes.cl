// What the lambdas of `sobel_bytes` are timed against, as one would first write it in OpenCL C.
#pragma OPENCL FP_CONTRACT OFF

#define AT(dy, dx) image[clamp(y + (dy), 0, N - 1) * N + clamp(x + (dx), 0, N - 1)]

kernel void sobel_bytes(global const uchar* image, global uchar* out) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int across = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
  const int down = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
  out[y * N + x] = min((abs(across) + abs(down)) / 3, 255u);
}
