// Each TEAM items of a GPU make all the passes over one line. Follows gpu_pass.cl.

kernel KILN_GROUP(GROUP) void rows(KILN_PARAMS long first, long lines, long width) {
  local ulong scratch[(ACC_BYTES * KILN_GROUP_SCRATCH + 7) / 8] __attribute__((aligned(128)));
  const long row = first + get_group_id(0) * (GROUP / TEAM) + kiln_rank() / TEAM;
  const Team team = {row, row * width, kiln_rank() % TEAM * KILN_PACK, width,
                     GROUP == TEAM || row < lines, scratch};
  const Kept0 nothing[KEPT_PACKS * KILN_PACK] = {0};
  run_passes0(KILN_ARGS team, nothing, 0);
}
