// One item of a CPU runs all the steps. Follows cpu_step.cl.

#define RUN_STEP(k) if (words[0] == k) run_step##k(STEP_ARGS);

kernel KILN_GROUP(1) void steps(global ulong* table, uint count,
                                global Total* unused EACH_MEMORY(MEMORY_PARAM)) {
  Memory memories[MEMORIES];
  ulong words[STEP_WORDS];
  EACH_MEMORY(LIST_MEMORY)
  for (uint number = 0; number < count; ++number) {
    read_row(row_of(table, number), words);
    EACH_STAGE(RUN_STEP)
  }
}
