// Products of halves on the matrix units of four warps together, which read local memory by
// themselves, and the copies and gates that feed them. matrix.hpp describes them.
//
// The driver compiles for a target that has neither these products nor so much local memory. What
// follows KILN_HIDDEN is a comment to it, until runtime/exec/wider_target.cpp uncovers it.

#define KILN_HIDDEN "//kiln-wider-target "
#define KILN_TEXT(x) #x
#define KILN_NUMBER(x) KILN_TEXT(x)

#define KILN_TEAM 128
#define KILN_TEAM_ROWS 64
#define KILN_LINE 64
#define KILN_LINE_BYTES 128
#define KILN_LINE_PIECES 8

// The shuffle tells the assembler that a whole warp goes one way.
KILN_INLINE uint kiln_team(void) {
  uint team;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;"
                   : "=r"(team)
                   : "r"((uint)get_local_id(0) / KILN_TEAM));
  return team;
}

KILN_INLINE void kiln_block_barrier(void) {
  __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

// The units need eight lines to start at a multiple of their size.
KILN_INLINE uint kiln_wide_memory(void) {
  uint start;
  __asm__ volatile(KILN_HIDDEN ".shared .align 1024 .b8 kiln_wide[" KILN_NUMBER(
                       KILN_WIDE_BYTES) "]; mov.u32 %0, kiln_wide;"
                   : "=r"(start));
  return (start + 1023) & ~1023u;
}

KILN_INLINE uint kiln_piece_offset(uint line, uint piece) {
  return line * KILN_LINE_BYTES + (piece ^ line % 8) * 16;
}

KILN_INLINE void kiln_copy_piece(uint to, global const void* from) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
}

KILN_INLINE void kiln_copy_part_of_piece(uint to, global const void* from, int bytes) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                   "r"(bytes));
}

KILN_INLINE void kiln_await_copies(void) { __asm__ volatile("cp.async.wait_all;" ::: "memory"); }

#define KILN_GATE(gate) "r"((uint)(size_t)(gate))

KILN_INLINE void kiln_open_gate(local ulong* gate, uint arrivals) {
  __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" ::KILN_GATE(gate), "r"(arrivals)
                   : "memory");
}

KILN_INLINE void kiln_arrive_at_gate(local ulong* gate) {
  __asm__ volatile("mbarrier.arrive.shared.b64 _, [%0];" ::KILN_GATE(gate) : "memory");
}

KILN_INLINE void kiln_arrive_after_copies(local ulong* gate) {
  __asm__ volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::KILN_GATE(gate) : "memory");
}

KILN_INLINE void kiln_await_gate(local ulong* gate, uint parity) {
  __asm__ volatile(
      "{ .reg .pred passed;\n"
      "again: mbarrier.try_wait.parity.shared.b64 passed, [%0], %1;\n"
      "@!passed bra again; }" ::KILN_GATE(gate),
      "r"(parity)
      : "memory");
}

// An instruction names each register of its totals.
// clang-format off
#define KILN_FIRST_32 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23," \
  "%24,%25,%26,%27,%28,%29,%30,%31"
#define KILN_SECOND_32 \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53," \
  "%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define KILN_SECOND_64 \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85," \
  "%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105," \
  "%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122," \
  "%123,%124,%125,%126,%127"
// clang-format on
#define KILN_TIE_4(t) "+f"((t)[0]), "+f"((t)[1]), "+f"((t)[2]), "+f"((t)[3])
#define KILN_TIE_16(t) KILN_TIE_4(t), KILN_TIE_4(t + 4), KILN_TIE_4(t + 8), KILN_TIE_4(t + 12)
#define KILN_TIE_32(t) KILN_TIE_16(t), KILN_TIE_16(t + 16)
#define KILN_TIE_64(t) KILN_TIE_32(t), KILN_TIE_32(t + 32)
#if KILN_TEAM_COLUMNS == 64
#define KILN_TIES(t) KILN_TIE_32(t)
#define KILN_TOTALS "{" KILN_FIRST_32 "}, %32, %33"
#define KILN_ADDS "%34"
#elif KILN_TEAM_COLUMNS == 128
#define KILN_TIES(t) KILN_TIE_64(t)
#define KILN_TOTALS "{" KILN_FIRST_32 "," KILN_SECOND_32 "}, %64, %65"
#define KILN_ADDS "%66"
#else
#define KILN_TIES(t) KILN_TIE_64(t), KILN_TIE_64(t + 64)
#define KILN_TOTALS "{" KILN_FIRST_32 "," KILN_SECOND_32 "," KILN_SECOND_64 "}, %128, %129"
#define KILN_ADDS "%130"
#endif

#if KILN_LEFT_DEEP
#define KILN_LEFT_TURNED "0"
#else
#define KILN_LEFT_TURNED "1"
#endif
#if KILN_RIGHT_DEEP
#define KILN_RIGHT_TURNED "0"
#else
#define KILN_RIGHT_TURNED "1"
#endif
#define KILN_TEAM_PRODUCT \
  "wgmma.mma_async.sync.aligned.m64n" KILN_NUMBER(KILN_TEAM_COLUMNS) "k16.f32.f16.f16 "

// The descriptor of the `quarter` of the depth that one instruction takes. In units of 16 bytes, it
// has the address, the distance between blocks of KILN_LINE lines and that between eights of lines.
// Its top bits say that the pieces of a line are shuffled as `kiln_piece_offset` has them.
KILN_INLINE ulong kiln_describe(uint lines, bool deep, int quarter) {
  const uint start = (lines & 0x3ffff) / 16 + quarter * (deep ? 2 : KILN_LINE_BYTES);
  const uint between_blocks = deep ? 1 : KILN_LINE * KILN_LINE_BYTES / 16;
  return upsample(1u << 30 | 8 * KILN_LINE_BYTES / 16, between_blocks << 16 | start);
}

KILN_INLINE void kiln_start_team_product(float* totals, uint left, uint right, bool adds) {
  __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __asm__ volatile(KILN_HIDDEN "wgmma.fence.sync.aligned;" : KILN_TIES(totals));
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    __asm__ volatile(KILN_HIDDEN "{ .reg .pred adds; setp.ne.u32 adds, " KILN_ADDS
                                 ", 0; " KILN_TEAM_PRODUCT KILN_TOTALS
                                 ", adds, 1, 1, " KILN_LEFT_TURNED ", " KILN_RIGHT_TURNED "; }"
                     : KILN_TIES(totals)
                     : "l"(kiln_describe(left, KILN_LEFT_DEEP, quarter)),
                       "l"(kiln_describe(right, KILN_RIGHT_DEEP, quarter)),
                       "r"((uint)(adds || quarter != 0)));
  }
  __asm__ volatile(KILN_HIDDEN "wgmma.commit_group.sync.aligned;");
}

KILN_INLINE void kiln_await_earlier_team_products(void) {
  __asm__ volatile(KILN_HIDDEN "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

KILN_INLINE void kiln_await_team_products(float* totals) {
  __asm__ volatile(KILN_HIDDEN "wgmma.wait_group.sync.aligned 0;" : KILN_TIES(totals)::"memory");
}

// Of each eight columns, a lane has two neighbours in one row and then those eight rows further.
// Plain stores in the arms of a branch would be merged, and the totals then leave the registers.
KILN_INLINE void kiln_put_eight_columns(const float* totals, uint to, int pitch) {
  __asm__ volatile("st.shared.v2.f32 [%0], {%2, %3}; st.shared.v2.f32 [%1], {%4, %5};" ::"r"(to),
                   "r"(to + 8 * 4 * pitch), "f"(totals[0]), "f"(totals[1]), "f"(totals[2]),
                   "f"(totals[3]));
}

KILN_INLINE void kiln_put_team_totals(const float* totals, local float* to, int pitch) {
  const uint lane = (uint)get_local_id(0) % 32;
  const uint own = (uint)(size_t)(to + lane / 4 * pitch + lane % 4 * 2);
  kiln_put_eight_columns(totals, own, pitch);
  kiln_put_eight_columns(totals + 4, own + 32, pitch);
  kiln_put_eight_columns(totals + 8, own + 64, pitch);
  kiln_put_eight_columns(totals + 12, own + 96, pitch);
}
