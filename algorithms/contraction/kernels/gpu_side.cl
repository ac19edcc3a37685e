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

typedef struct {
  SIDE(WORD) words[SIDE(VECTOR)];
} __attribute__((aligned(SIDE(VECTOR_ALIGNMENT)))) SIDE(PIECE);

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
  long batch, first, last;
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

// Places past the operand's `extent` repeat its last ones, and their totals are never used.
KILN_INLINE void OWN(open)(KILN_PARAMS SIDE(SHARE) * share, global const SIDE(VALUE) * memory,
                           long stride, long batch, long first, long extent, long k) {
#if SIDE(DIRECT)
  share->stride = stride;
  UNROLLED for (int n = 0; n < PIECES_EACH; ++n) {
    const int2 place = OWN(place)(n);
    const long x = min(first + place.x, extent - (SIDE(DEEP) ? 1 : SIDE(VECTOR)));
    const long at = k + place.y * PER_WORD;
    share->sources[n] =
        memory + OWN(start)(batch) + (SIDE(DEEP) ? x * stride + at : at * stride + x);
  }
#else
  share->batch = batch;
  share->first = first;
  share->last = extent - 1;
#endif
}

// Loads the pieces from `k` on, and zeros from `count` further. Call it for each step in turn.
KILN_INLINE void OWN(fetch)(KILN_PARAMS SIDE(SHARE) * share, long k, int count) {
  UNROLLED for (int n = 0; n < PIECES_EACH; ++n) {
    const int2 place = OWN(place)(n);
    const int deep = place.y * PER_WORD;
    SIDE(PIECE) piece = KILN_ZERO(SIDE(PIECE));
    if (OWN(has_piece)(n) && deep < count) {
#if SIDE(DIRECT) && PAIRED && !SIDE(DEEP)
      const uint2 low = *(global const uint2*)share->sources[n];
      uint2 high = 0;
      if (deep + 1 < count) high = *(global const uint2*)(share->sources[n] + share->stride);
      piece.words[0] = (low.x & 0xffff) | high.x << 16;
      piece.words[1] = low.x >> 16 | (high.x & 0xffff0000);
      piece.words[2] = (low.y & 0xffff) | high.y << 16;
      piece.words[3] = low.y >> 16 | (high.y & 0xffff0000);
#elif SIDE(DIRECT)
      piece = *(global const SIDE(PIECE)*)share->sources[n];
#else
      const long x = min(share->first + place.x, share->last);
      piece.words[0] = OWN(load)(x, share->batch, k + deep);
#if PAIRED
      if (deep + 1 < count) piece.words[0] |= (uint)OWN(load)(x, share->batch, k + deep + 1) << 16;
#endif
#endif
    }
    share->pieces[n] = piece;
#if SIDE(DIRECT)
    share->sources[n] += DEPTH * PER_WORD * (SIDE(DEEP) ? 1 : share->stride);
#endif
  }
}

KILN_INLINE void OWN(put)(const SIDE(SHARE) * share, local SIDE(WORD) * lines) {
  UNROLLED for (int n = 0; n < PIECES_EACH; ++n) {
    if (!OWN(has_piece)(n)) continue;
    const int2 place = OWN(place)(n);
    local SIDE(WORD)* const at = lines + place.y * SIDE(PITCH) + place.x;
#if SIDE(DEEP)
    UNROLLED for (int w = 0; w < SIDE(VECTOR); ++w) at[w * SIDE(PITCH)] = share->pieces[n].words[w];
#else
    *(local SIDE(PIECE)*)at = share->pieces[n];
#endif
  }
}

#undef PIECES
#undef PIECES_EACH
#undef SIDE
#undef OWN
