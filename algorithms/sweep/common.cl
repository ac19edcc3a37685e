// A sweep visits the tiles of a range and gives each the total of those before it, its carry. This
// file passes that total from tile to tile. The kernel, in gpu_waiting.cl,
// gpu_taking_over.cl or chunks.cl, comes last.
//
// Ahead of this file, an algorithm defines:
//   Carry and CARRY_COMBINE(a, b);
//   CARRY_COUNT(carry) if it is COUNTED, and CARRY_SEED if something precedes the first element;
//   Partial and PARTIAL_COMBINE(a, b), for totals within a tile, and Loaded, what `load` returns.
// After it, it defines Tile, its local memory, and
//   void sweep_tile(KILN_PARAMS bool full, long first, uint size, long n, Sweep*, local Tile*);
// where `full` says that `size` is TILE.

#define TILE (GROUP * ROWS * KILN_PACK)

typedef struct {
  bool started;   // Whether anything has been passed.
  Carry running;  // The total of that.
  bool write;     // False in a pass that only wants totals.
#if SINGLE_PASS
  bool in_place;  // Whether later tiles write over this one's input.
  LookBack look_back;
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

// Sweeps the tile that starts at `first`. Full tiles may get code of their own, with no bounds checks.
#define SWEEP_TILE_AT(first, n, sweep, tile)                          \
  do {                                                                \
    const uint size = min((n) - (first), (long)TILE);                 \
    if (KILN_REPEATS_CODE && size == TILE) {                          \
      sweep_tile(KILN_ARGS true, first, TILE, n, sweep, tile);        \
    } else {                                                          \
      const bool full = !KILN_REPEATS_CODE && size == TILE;           \
      sweep_tile(KILN_ARGS full, first, size, n, sweep, tile);        \
    }                                                                 \
  } while (0)
