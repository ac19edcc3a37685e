// The last stage of the CPU radix sort: each bucket is sorted in one core's cache. A short input is
// one bucket, and a long one has been through cpu_partition.cl.
//
// Follows cpu_bucket.cl. Constant: FEW_KEYS, whether there are at most SHORT_RUN keys.

// One work-item for each bucket.
kernel void radix_buckets(KILN_PARAMS BUCKET_PARAMS) {
  const Arrays arrays = arrays_of(ARRAY_ARGS);
#if FEW_KEYS
  insertion_sort(KILN_ARGS arrays.home, arrays.home, n);
#else
  const bool partitioned = buckets > 1;
  if (partitioned && !partition->unsorted) return;
  const long bucket = get_global_id(0);
  const long begin = bucket > 0 ? counts[chunks * buckets + bucket - 1] : 0;
  const long end = partitioned ? counts[chunks * buckets + bucket] : n;
#if COUNTING
  if (partitioned) {
    const Key key = bucket ^ radix_key((Key)0);
    for (long i = begin; i < end; ++i) arrays.home.keys[i] = key;
    return;
  }
#endif
  sort_bucket(KILN_ARGS pairs_from(arrays.home, begin), pairs_from(arrays.spare, begin),
              !partitioned, end - begin);
#endif
}
