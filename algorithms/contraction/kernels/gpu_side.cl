// Brings one operand's part of a tile into local memory, as DEPTH lines of SIDE(TILE) words. This
// text appears once for each side: SIDE names its constants and types, and OWN its functions.
//
// A word is one value or, if PAIRED, two halves that follow each other in depth. Neighbouring items
// take words that are neighbours in memory: SIDE(DEEP) says that those differ in depth. An operand
// that is SIDE(DIRECT) lies in aligned memory, and is read SIDE(VECTOR) words at a time.

#if PAIRED
typedef uint SIDE(WORD);
#else
typedef SIDE(VALUE) SIDE(WORD);
#endif

#if SIDE(DIRECT)
typedef uint4 SIDE(PIECE);
#else
typedef SIDE(WORD) SIDE(PIECE);
#endif

// The words that an item multiplies, and finds side by side.
typedef struct {
  SIDE(WORD) words[SIDE(RUN)];
} __attribute__((aligned(SIDE(RUN_ALIGNMENT)))) SIDE(NEIGHBOURS);

#define PIECES (SIDE(TILE) * DEPTH / SIDE(VECTOR))
#define PIECES_EACH ((PIECES + GROUP - 1) / GROUP)

// An item's pieces, on their way.
typedef struct {
  SIDE(PIECE) pieces[PIECES_EACH];
#if SIDE(DIRECT)
  global const SIDE(VALUE) * sources[PIECES_EACH];
  long stride;
#else
  long batch, first;
  int last;
#endif
} SIDE(SHARE);

// The place along the tile and the line of an item's piece number `n`.
KILN_INLINE int2 OWN(place)(int n) {
  const uint piece = get_local_id(0) + n * GROUP;
  const uint in_a_row = (SIDE(DEEP) ? DEPTH : SIDE(TILE)) / SIDE(VECTOR);
  const int near = piece % in_a_row * SIDE(VECTOR), far = piece / in_a_row;
  return SIDE(DEEP) ? (int2)(far, near) : (int2)(near, far);
}

KILN_INLINE bool OWN(has_piece)(int n) {
  return PIECES % GROUP == 0 || get_local_id(0) + n * GROUP < PIECES;
}

// Places past the operand's `extent` repeat its last ones, or lie in the padding of its lines.
// Their totals are never used.
KILN_INLINE void OWN(open)(KILN_PARAMS SIDE(SHARE) * share, global const SIDE(VALUE) * memory,
                           long stride, long batch, long first, long extent, long k) {
#if SIDE(DIRECT)
  share->stride = stride;
  UNROLLED for (int n = 0; n < PIECES_EACH; ++n) {
    const int2 place = OWN(place)(n);
    const long x = min(first + place.x, (extent - 1) & -(SIDE(DEEP) ? 1 : SIDE(VECTOR)));
    const long at = k + place.y * PER_WORD;
    share->sources[n] =
        memory + OWN(start)(batch) + (SIDE(DEEP) ? x * stride + at : at * stride + x);
  }
#else
  share->batch = batch;
  share->first = first;
  share->last = min(extent - first, (long)SIDE(TILE)) - 1;
#endif
}

KILN_INLINE void OWN(fetch_piece)(KILN_PARAMS SIDE(SHARE) * share, int n, long k, int count) {
  const int2 place = OWN(place)(n);
  const int deep = place.y * PER_WORD;
#if SIDE(DIRECT)
  uint4 piece = 0;
#else
  SIDE(PIECE) piece = KILN_ZERO(SIDE(PIECE));
#endif
  if (OWN(has_piece)(n) && deep < count) {
#if SIDE(DIRECT) && PAIRED && !SIDE(DEEP)
    piece.xy = *(global const uint2*)share->sources[n];
    if (deep + 1 < count) piece.zw = *(global const uint2*)(share->sources[n] + share->stride);
#elif SIDE(DIRECT)
    piece = *(global const uint4*)share->sources[n];
#else
    const long x = share->first + (uint)min(place.x, share->last);
    piece = OWN(load)(x, share->batch, k + deep);
#if PAIRED
    if (deep + 1 < count) piece |= (uint)OWN(load)(x, share->batch, k + deep + 1) << 16;
#endif
#endif
  }
  share->pieces[n] = piece;
#if SIDE(DIRECT)
  share->sources[n] += DEPTH * PER_WORD * (SIDE(DEEP) ? 1 : share->stride);
#endif
}

// Loads the pieces from `k` on, and zeros from `count` further. Call it for each step in turn.
KILN_INLINE void OWN(fetch)(KILN_PARAMS SIDE(SHARE) * share, long k, int count) {
#define FETCH_PIECE(n) OWN(fetch_piece)(KILN_ARGS share, n, k, count)
  REPEAT(PIECES_EACH, FETCH_PIECE)
}

KILN_INLINE void OWN(put_piece)(SIDE(PIECE) piece, int n, local SIDE(WORD) * lines) {
  if (!OWN(has_piece)(n)) return;
  const int2 place = OWN(place)(n);
  local SIDE(WORD)* const at = lines + place.y * SIDE(PITCH) + place.x;
#if SIDE(DEEP) && SIDE(VECTOR) == 4
  *(local uint*)at = piece.x;
  *(local uint*)(at + SIDE(PITCH)) = piece.y;
  *(local uint*)(at + 2 * SIDE(PITCH)) = piece.z;
  *(local uint*)(at + 3 * SIDE(PITCH)) = piece.w;
#elif SIDE(DEEP) && SIDE(VECTOR) == 2
  *(local uint2*)at = piece.xy;
  *(local uint2*)(at + SIDE(PITCH)) = piece.zw;
#elif SIDE(DIRECT) && PAIRED
  // The piece has four halves of one depth, and then four of the next.
  const uint2 even = (piece.xy & 0xffff) | piece.zw << 16;
  const uint2 odd = piece.xy >> 16 | (piece.zw & 0xffff0000);
  *(local uint4*)at = (uint4)(even.x, odd.x, even.y, odd.y);
#else
  *(local SIDE(PIECE)*)at = piece;
#endif
}

KILN_INLINE void OWN(put)(const SIDE(SHARE) * share, local SIDE(WORD) * lines) {
#define PUT_PIECE(n) OWN(put_piece)(share->pieces[n], n, lines)
  REPEAT(PIECES_EACH, PUT_PIECE)
}

#undef PIECES
#undef PIECES_EACH
#undef SIDE
#undef OWN
