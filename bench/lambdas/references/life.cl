// What the lambdas of `life` are timed against, as one would first write it in OpenCL C.
kernel void life(global const uchar* cells, global uchar* next) {
  const int x = get_global_id(0), y = get_global_id(1);
  int alive = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) alive += cells[(y + dy + N) % N * N + (x + dx + N) % N];
  }
  next[y * N + x] = alive == 3 || (alive == 4 && cells[y * N + x] == 1);
}
