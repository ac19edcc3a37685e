// A barrier across the groups of a launch. Nothing promises that they all run at once, so those that
// have started sign a roll, which the first of them closes after a short wait. Only they share the
// work and wait for each other. Follows device.cl.

#define KILN_ROLL_CLOSED 0x80000000u
#define KILN_ROLL_POLLS 32

typedef struct {
  global uint* arrivals;  // Over all barriers so far.
  uint rank, size;
  uint expected;  // The arrivals that end the present barrier.
} KilnCrew;

KILN_INLINE KilnCrew kiln_muster(global uint* words, local uint* note) {
  KilnCrew crew = {words + 1, 0, 1, 0};
#if CREW_WAITS
  if (get_local_id(0) == 0) {
    // Its upper half is the crew's size, once that is known.
    const uint ticket = atomic_inc(words);
    if (ticket == 0) {
      for (int k = 0; k < KILN_ROLL_POLLS && kiln_poll(words) < get_num_groups(0); ++k) {
      }
      atomic_or(words, atomic_or(words, KILN_ROLL_CLOSED) << 16);
    }
    uint size = 0;
    while (ticket < KILN_ROLL_CLOSED && size == 0) size = (kiln_poll(words) & ~KILN_ROLL_CLOSED) >> 16;
    note[0] = ticket;
    note[1] = size;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  crew.rank = note[0];
  crew.size = note[1];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return crew;
}

KILN_INLINE bool kiln_arrive(KilnCrew* crew) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  crew->expected += crew->size;
  if (get_local_id(0) != 0) return false;
  if (!CREW_WAITS || crew->size == 1) return true;
  kiln_device_fence();
  const bool last = atomic_inc(crew->arrivals) == crew->expected - 1;
  if (last) kiln_device_fence();
  return last;
}

KILN_INLINE void kiln_release(const KilnCrew* crew) {
  if (!CREW_WAITS || crew->size == 1) return;
  kiln_device_fence();
  atomic_inc(crew->arrivals);
}

KILN_INLINE void kiln_await(KilnCrew* crew, bool released) {
  crew->expected += released;
  if (CREW_WAITS && crew->size > 1 && get_local_id(0) == 0) {
    while (kiln_poll(crew->arrivals) < crew->expected) {
    }
    kiln_device_fence();
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
