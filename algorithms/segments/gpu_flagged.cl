// The operator of a scan that starts again at each segment.
// A Flagged has a `value`, and says whether a segment `starts` in what it stands for.

KILN_INLINE Flagged join_flagged(KILN_PARAMS Flagged a, Flagged b) {
  if (!b.starts) b.value = combine(a.value, b.value);
  b.starts |= a.starts;
  return b;
}
