// Whether a mask holds any lane. PoCL's any() branches on each half in turn.
KILN_INLINE bool kiln_any2(int2 mask) { return as_ushort(convert_char2(mask)) != 0; }
KILN_INLINE bool kiln_any4(int4 mask) { return as_uint(convert_char4(mask)) != 0; }
KILN_INLINE bool kiln_any8(int8 mask) { return as_ulong(convert_char8(mask)) != 0; }
KILN_INLINE bool kiln_any16(int16 mask) {
  const ulong2 halves = as_ulong2(convert_char16(mask));
  return (halves.x | halves.y) != 0;
}

// The first lane of a mask that holds any.
KILN_INLINE long kiln_first_byte(ulong bytes) { return popcount(~bytes & (bytes - 1)) / 8; }
KILN_INLINE long kiln_first2(int2 mask) { return kiln_first_byte(as_ushort(convert_char2(mask))); }
KILN_INLINE long kiln_first4(int4 mask) { return kiln_first_byte(as_uint(convert_char4(mask))); }
KILN_INLINE long kiln_first8(int8 mask) { return kiln_first_byte(as_ulong(convert_char8(mask))); }
KILN_INLINE long kiln_first16(int16 mask) {
  const ulong2 halves = as_ulong2(convert_char16(mask));
  return halves.x != 0 ? kiln_first_byte(halves.x) : 8 + kiln_first_byte(halves.y);
}

// Runs a statement for each lane of a mask. As a loop, it becomes one masked access where the
// processor has those; written out, it would be a branch on the data for each lane.
#define KILN_MASKED(mask) \
  _Pragma("unroll 1") for (long lane = 0; lane < vec_step(mask); ++lane) if (KILN_LANE(int, mask))
