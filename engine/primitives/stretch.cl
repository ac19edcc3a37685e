// One item's fold of a stretch of elements, pack by pack. The operator has no identity, so every
// fold starts from a real element. Follows cascade.cl.
// Variables start as zeros all the same: a compiler may drop the guard around an unset argument.

// It calls the hook `load`, unless a skeleton defines these first. PLACE_PARAMS are what its own
// loads need. A skeleton with neither UNROLL nor LOAD_PACK_AT gets only fold_onto.
#ifndef LOAD_AT
#define PLACE_PARAMS
#define PLACE_ARGS
#define LOAD_AT(i) load(i)
#ifdef UNROLL
#define LOAD_PACK_AT(i, values) load_pack(i, values)
#define IN_FLIGHT UNROLL
#endif
#endif

// Returns `total` followed by the elements from `first` to `last`, if there are any.
KILN_INLINE Acc fold_onto(KILN_PARAMS PLACE_PARAMS Acc total, long first, long last) {
  for (long i = first; i < last; ++i) total = combine(total, LOAD_AT(i));
  return total;
}

#ifdef LOAD_PACK_AT

// Whether float sums are cut into blocks here. A GPU's items get short stretches from the host.
#define IN_BLOCKS (SUMS && !IN_REGISTERS)

#if COMMUTATIVE && ONE_TOTAL

// For a large accumulator on a GPU, where one for each lane would take the registers of the loads.
#define BLOCK_ELEMENTS 64

KILN_INLINE Acc fold_pack(KILN_PARAMS const Acc* lanes) {
  Acc total = lanes[0];
#pragma unroll
  for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  return total;
}

KILN_INLINE Acc fold_whole_packs(KILN_PARAMS PLACE_PARAMS long first, long stride, long last,
                                 long* next) {
  long i = first;
  Acc total = KILN_ZERO(Acc);
  Acc packs[IN_FLIGHT][KILN_PACK];
#pragma unroll 1
  for (; i + (IN_FLIGHT - 1) * stride + KILN_PACK <= last; i += IN_FLIGHT * stride) {
#pragma unroll
    for (int u = 0; u < IN_FLIGHT; ++u) LOAD_PACK_AT(i + u * stride, packs[u]);
#pragma unroll
    for (int u = 0; u < IN_FLIGHT; ++u) {
      const Acc part = fold_pack(KILN_ARGS packs[u]);
      total = u == 0 && i == first ? part : combine(total, part);
    }
  }
#pragma unroll 1
  for (; i + KILN_PACK <= last; i += stride) {
    LOAD_PACK_AT(i, packs[0]);
    const Acc part = fold_pack(KILN_ARGS packs[0]);
    total = i == first ? part : combine(total, part);
  }
  *next = i;
  return total;
}

#elif COMMUTATIVE

// Each lane adds up to LANE_CHAIN elements, and a few such totals make a block. A driver that
// vectorises a single lane by itself needs 64 steps after the first.
#define LANE_CHAIN (KILN_PACK == 1 ? 65 : 32)
#define BLOCK_ELEMENTS (LANE_CHAIN * (KILN_PACK == 1 ? 8 : 32) * KILN_PACK)

// A pack in planes does not keep to its elements' members, so it is copied as bytes.
typedef struct {
  uchar bytes[KILN_PACK * sizeof(Acc)];
} Pack;

// Folds the whole packs at i, i + stride, ... below `last`, at least one, lane by lane. Returns
// where the next would start. IN_FLIGHT loads are under way at a time.
KILN_INLINE long fold_lanes(KILN_PARAMS PLACE_PARAMS long i, long stride, long last, Acc* lanes) {
  Acc next[IN_FLIGHT][KILN_PACK];
  LOAD_PACK_AT(i, lanes);
  i += stride;
#if IN_FLIGHT > 1
  for (; i + (IN_FLIGHT - 1) * stride + KILN_PACK <= last; i += IN_FLIGHT * stride) {
#pragma unroll
    for (int u = 0; u < IN_FLIGHT; ++u) LOAD_PACK_AT(i + u * stride, next[u]);
#pragma unroll
    for (int u = 0; u < IN_FLIGHT; ++u) combine_pack(lanes, next[u], lanes);
  }
#endif
  for (; i + KILN_PACK <= last; i += stride) {
    LOAD_PACK_AT(i, next[0]);
    combine_pack(lanes, next[0], lanes);
  }
  return i;
}

// Folds the whole packs at first, first + stride, ... below `last`, and says where the next starts.
KILN_INLINE Acc fold_whole_packs(KILN_PARAMS PLACE_PARAMS long first, long stride, long last,
                                 long* next) {
  long i = first;
  Acc total = KILN_ZERO(Acc);
  if (i + KILN_PACK <= last) {
    Acc lanes[KILN_PACK];
#if IN_BLOCKS
    do {
      const bool fresh = i == first;
      Acc chain[KILN_PACK];
      i = fold_lanes(KILN_ARGS PLACE_ARGS i, stride, min(i + LANE_CHAIN * stride, last), chain);
      if (fresh) {
        *(Pack*)lanes = *(Pack*)chain;
      } else {
        combine_pack(lanes, chain, lanes);
      }
    } while (i + KILN_PACK <= last);
#else
    i = fold_lanes(KILN_ARGS PLACE_ARGS i, stride, last, lanes);
#endif
#if KILN_HAS_from_planes
    from_planes(lanes);
#endif
    total = lanes[0];
#pragma unroll
    for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  }
  *next = i;
  return total;
}

#else

#define BLOCK_ELEMENTS 64

// The same from left to right. `stride` is KILN_PACK.
KILN_INLINE Acc fold_whole_packs(KILN_PARAMS PLACE_PARAMS long first, long stride, long last,
                                 long* next) {
  long i = first;
  Acc total = KILN_ZERO(Acc);
  for (; i + KILN_PACK <= last; i += stride) {
    Acc lanes[KILN_PACK];
    LOAD_PACK_AT(i, lanes);
    total = i == first ? lanes[0] : combine(total, lanes[0]);
    for (int lane = 1; lane < KILN_PACK; ++lane) total = combine(total, lanes[lane]);
  }
  *next = i;
  return total;
}

#endif

// Folds the packs at first, first + stride, ... below `last`. The final one may be cut short.
KILN_INLINE Acc fold_packs(KILN_PARAMS PLACE_PARAMS long first, long stride, long last) {
  long i = first;
  Acc total = fold_whole_packs(KILN_ARGS PLACE_ARGS first, stride, last, &i);
#pragma unroll 1
  for (; i < last; ++i) {
    const Acc value = LOAD_AT(i);
    total = i == first ? value : combine(total, value);
  }
  return total;
}

// Folds [first, last), which is not empty and may be of any length.
KILN_INLINE Acc fold_stretch(KILN_PARAMS PLACE_PARAMS long first, long last) {
#if IN_BLOCKS
  Cascade blocks;
  cascade_clear(&blocks);
  for (long i = first; i < last; i += BLOCK_ELEMENTS) {
    const Acc total = fold_packs(KILN_ARGS PLACE_ARGS i, KILN_PACK, min(i + BLOCK_ELEMENTS, last));
    if (last - first <= BLOCK_ELEMENTS) return total;
    cascade_add(KILN_ARGS &blocks, total);
  }
  return cascade_total(KILN_ARGS &blocks);
#else
  return fold_packs(KILN_ARGS PLACE_ARGS first, KILN_PACK, last);
#endif
}

#endif
