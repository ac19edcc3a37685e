// What the lambdas of `hash_words` are timed against, as one would first write it in OpenCL C.
kernel void hash_words(global const uchar* text, global uint* buckets) {
  const int word = get_global_id(0);
  uint hash = 2166136261u;
  for (int k = 0; k < LENGTH; ++k) hash = (hash ^ text[word * LENGTH + k]) * 16777619u;
  buckets[word] = hash % BUCKETS;
}
