// Keeps the first bad index of a launch: a flag, the index, the size and the number of its site.
static void kiln_report(global long* fault, long index, long size, long site) {
  if (atomic_xchg((global int*)fault, 1) != 0) return;
  fault[1] = index;
  fault[2] = size;
  fault[3] = site;
}
