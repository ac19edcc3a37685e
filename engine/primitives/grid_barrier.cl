// A barrier across the groups of a launch. Nothing promises that they all run at once, so those
// that have started count themselves, and the first closes the count after a short wait. Only these
// resident groups share the work and wait for each other. Follows device.cl.

#define KILN_GRID_CLOSED 0x80000000u
#define KILN_GRID_POLLS 32

typedef struct {
  global uint* arrivals;  // Over all barriers so far.
  uint rank, size;
  uint expected;  // The arrivals that end the present barrier.
} KilnGrid;

KILN_INLINE KilnGrid kiln_join_grid(global uint* words, local uint* note) {
  KilnGrid grid = {words + 1, 0, 1, 0};
#if GRID_WAITS
  if (get_local_id(0) == 0) {
    // Its upper half is the number of resident groups, once that is known.
    const uint ticket = atomic_inc(words);
    if (ticket == 0) {
      for (int k = 0; k < KILN_GRID_POLLS && kiln_poll(words) < get_num_groups(0); ++k) {
      }
      atomic_or(words, atomic_or(words, KILN_GRID_CLOSED) << 16);
    }
    uint size = 0;
    while (ticket < KILN_GRID_CLOSED && size == 0) size = (kiln_poll(words) & ~KILN_GRID_CLOSED) >> 16;
    note[0] = ticket;
    note[1] = size;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  grid.rank = note[0];
  grid.size = note[1];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return grid;
}

KILN_INLINE bool kiln_arrive(KilnGrid* grid) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  grid->expected += grid->size;
  if (get_local_id(0) != 0) return false;
  if (!GRID_WAITS || grid->size == 1) return true;
  kiln_device_fence();
  const bool last = atomic_inc(grid->arrivals) == grid->expected - 1;
  if (last) kiln_device_fence();
  return last;
}

KILN_INLINE void kiln_release(const KilnGrid* grid) {
  if (!GRID_WAITS || grid->size == 1) return;
  kiln_device_fence();
  atomic_inc(grid->arrivals);
}

KILN_INLINE void kiln_await(KilnGrid* grid, bool released) {
  grid->expected += released;
  if (GRID_WAITS && grid->size > 1 && get_local_id(0) == 0) {
    while (kiln_poll(grid->arrivals) < grid->expected) {
    }
    kiln_device_fence();
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
