// What the lambdas of `binary_search` are timed against, as one would first write it in OpenCL C.
kernel void binary_search(global const int* sorted, global const int* wanted, global int* places) {
  const int i = get_global_id(0), key = wanted[i];
  int low = 0, high = COUNT;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[i] = low;
}
