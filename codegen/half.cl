// Converts between float and the bits of a half, which needs no extension.
#ifndef KILN_HAS_HALF
#define KILN_HAS_HALF
static float kiln_from_half(ushort bits) { return vload_half(0, (const private half*)&bits); }

static ushort kiln_to_half(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (private half*)&bits);
  return bits;
}
#endif
