// The groups of a GPU run all the steps, with a barrier across them after each. A step is cut into up
// to TILES tiles by its size alone, so that a float sum repeats whichever groups share those. No
// barrier stands under a condition, which some compilers get wrong. Follows gpu_dispatch.cl.

kernel KILN_GROUP(GROUP) void steps(global ulong* table, uint count,
                                    global Total* partials EACH_MEMORY(MEMORY_PARAM)) {
  local Memory memories[MEMORIES];
  local ulong both[2 * STEP_WORDS];
  local Total scratch[KILN_GROUP_SCRATCH];
  local uint note[2];
  KilnGrid grid = kiln_join_grid((global uint*)table, note);
  if (grid.rank >= grid.size) return;
  if (get_local_id(0) == 0) {
    EACH_MEMORY(LIST_MEMORY)
  }
  read_row(row_of(table, 0), both);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint number = 0; number < count; ++number) {
    local const ulong* words = both + number % 2 * STEP_WORDS;
    const bool folds = step_folds(words);
    const uint n = words[1];
    const uint size = (n + GROUP * TILES - 1) / (GROUP * TILES) * GROUP;
    const uint tiles = (n + size - 1) / size;
    for (uint tile = grid.rank; tile < tiles; tile += grid.size) {
      const uint first = tile * size;
      Total total = run_share(STEP_ARGS, first + kiln_rank(), min(first + size, n));
#if ANY_FOLDS
      const uint valid = folds ? min(n - first, (uint)GROUP) : 1;
      total = kiln_group_reduce(KILN_ARGS total, valid, scratch);
      if (folds && kiln_rank() == 0) partials[tile] = total;
#endif
    }

    // The next step's words arrive while the other groups do. If their row is found earlier and
    // read without this test, PoCL 3.1 writes outside its memory.
    const bool last = kiln_arrive(&grid);
    if (number + 1 < count) read_row(row_of(table, number + 1), both + (number + 1) % 2 * STEP_WORDS);
#if ANY_FOLDS
    if (get_local_id(0) == 0) note[0] = folds && last;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const bool finishes = note[0];
    Total total = KILN_ZERO(Total);
    if (finishes && kiln_rank() < tiles) total = partials[kiln_rank()];
    if (TILES > 1) total = kiln_group_reduce(KILN_ARGS total, finishes ? tiles : 1, scratch);
    if (finishes && kiln_rank() == 0) {
      finish_total(STEP_ARGS, total);
      kiln_release(&grid);
    }
#endif
    kiln_await(&grid, folds);
  }
}
