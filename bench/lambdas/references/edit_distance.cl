// What the lambdas of `edit_distance` are timed against, as one would first write it in OpenCL C.
kernel void edit_distance(global const uchar* reads, global const uchar* pattern,
                          global int* distances) {
  const int read = get_global_id(0);
  int row[LENGTH + 1];
  for (int j = 0; j <= LENGTH; ++j) row[j] = j;
  for (int i = 0; i < LENGTH; ++i) {
    const uchar letter = reads[read * LENGTH + i];
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 0; j < LENGTH; ++j) {
      const int above = row[j + 1];
      row[j + 1] = min(min(above, row[j]) + 1, diagonal + (letter != pattern[j]));
      diagonal = above;
    }
  }
  distances[read] = row[LENGTH];
}
