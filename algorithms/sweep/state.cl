// A sweep visits the tiles of a range and gives each the total of those before it, its Carry. This
// file passes that total from tile to tile; kernels.cl, which comes last, calls the skeleton.
//
// The skeleton defines Carry and CARRY_COMBINE(a, b), CARRY_COUNT(carry) if it is COUNTED, and
// CARRY_SEED if something comes before the first element. For each tile, all items call
// sweep_publish and then sweep_advance. It follows fold/cascade.cl, and a SINGLE_PASS look_back.cl.

#define TILE (GROUP * ROWS * KILN_PACK)

typedef struct {
  bool started;   // Whether anything has been passed.
  Carry running;  // The total of that.
  bool write;     // False in a pass that only wants totals.
#if SINGLE_PASS
  bool in_place;  // Whether later tiles write over this one's input.
  Chain chain;
#elif SUMS
  Cascade passed;  // What `running` is the total of.
#endif
} Sweep;

// Starts from `before`, the total of all that comes before the first tile.
KILN_INLINE void sweep_start(Sweep* sweep, Carry before) {
#if SUMS && !SINGLE_PASS
  cascade_start(&sweep->passed, before);
#endif
  sweep->running = before;
  sweep->started = true;
}

KILN_INLINE void sweep_seed(KILN_PARAMS Sweep* sweep) {
#ifdef CARRY_SEED
  sweep_start(sweep, CARRY_SEED);
#endif
}

// All that has been passed, followed by `total`.
KILN_INLINE Carry sweep_plus(KILN_PARAMS const Sweep* sweep, Carry total) {
  return sweep->started ? CARRY_COMBINE(sweep->running, total) : total;
}

// Moves past elements that have this total.
KILN_INLINE void sweep_pass(KILN_PARAMS Sweep* sweep, Carry total) {
#if SUMS && !SINGLE_PASS
  sweep->running = cascade_advance(KILN_ARGS &sweep->passed, total);
#else
  sweep->running = sweep_plus(KILN_ARGS sweep, total);
#endif
  sweep->started = true;
}

// Tells later tiles of this one's total, which promises them that its input has been read.
KILN_INLINE void sweep_publish(KILN_PARAMS const Sweep* sweep, Carry total) {
#if SINGLE_PASS
  if (kiln_rank() != 0) return;
  if (sweep->in_place) kiln_device_fence();
  write_status(&sweep->chain, sweep->chain.tile, sweep_plus(KILN_ARGS sweep, total));
#endif
}

// Passes this tile. Returns whether anything comes before it, and that total in `*before`. It is
// also a barrier for local memory.
KILN_INLINE bool sweep_advance(KILN_PARAMS Sweep* sweep, Carry total, Carry* before) {
#if SINGLE_PASS
  look_back(KILN_ARGS &sweep->chain, sweep_plus(KILN_ARGS sweep, total), &sweep->running);
  sweep->started |= sweep->chain.tile != 0;
#elif GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  const bool started = sweep->started;
  *before = sweep->running;
  sweep_pass(KILN_ARGS sweep, total);
  return started;
}
