// Products of small blocks on the matrix units of a warp. matrix.hpp describes them.

#define KILN_BLOCK 16
#define KILN_BLOCK_DEPTH 8
#define KILN_BLOCK_ITEMS 32
#define KILN_BLOCK_ROWS_EACH 2
#define KILN_BLOCK_COLUMNS_EACH 4

#if KILN_MATRIX_BITS == 64
typedef double KilnWord, KilnSum;
typedef double2 KilnWords;
#elif KILN_MATRIX_BITS == 32
typedef float KilnWord, KilnSum;
typedef float2 KilnWords;
#else
typedef uint KilnWord;
typedef uint2 KilnWords;
typedef float KilnSum;
#endif

KILN_INLINE int kiln_block_row(void) { return (uint)get_local_id(0) % 32 / 4 * 2; }
KILN_INLINE int kiln_block_column(void) { return (uint)get_local_id(0) % 4 * 4; }

#if KILN_PTX

// The instructions give a lane the rows g and g + 8, and the column g of each half of a block.
// Calling the places 2 g and 2 g + 1 by those names lets it load both at once.
typedef struct {
  KilnWords first, second;
} KilnFragment;

KILN_INLINE KilnFragment kiln_load_fragment(local const KilnWord* corner, int pitch) {
  local const KilnWord* const own = corner + (uint)get_local_id(0) % 4 * pitch + kiln_block_row();
  return (KilnFragment){*(local const KilnWords*)own, *(local const KilnWords*)(own + 4 * pitch)};
}

KILN_INLINE KilnFragment kiln_zero_fragment(void) {
  return (KilnFragment){(KilnWords)0, (KilnWords)0};
}

#if KILN_MATRIX_BITS == 32
KILN_INLINE uint kiln_operand(float x) {
  uint rounded;
  __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
  return rounded;
}
#define KILN_MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#else
#define kiln_operand(x) (x)
#define KILN_MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#endif

#define KILN_MMA_8X8(total, a, b)                                                      \
  __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};" \
          : "+d"(total[0]), "+d"(total[2])                                             \
          : "d"(a), "d"(b))

// Every other column of the block.
KILN_INLINE void kiln_multiply_half(KilnFragment a, KilnWord b0, KilnWord b1, KilnSum* upper,
                                    KilnSum* lower) {
#if KILN_MATRIX_BITS == 64 && KILN_MATRIX_TEAMS
  __asm__(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
      "{%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
      : "+d"(upper[0]), "+d"(upper[2]), "+d"(lower[0]), "+d"(lower[2])
      : "d"(a.first.x), "d"(a.first.y), "d"(a.second.x), "d"(a.second.y), "d"(b0), "d"(b1));
#elif KILN_MATRIX_BITS == 64
  KILN_MMA_8X8(upper, a.first.x, b0);
  KILN_MMA_8X8(lower, a.first.y, b0);
  KILN_MMA_8X8(upper, a.second.x, b1);
  KILN_MMA_8X8(lower, a.second.y, b1);
#else
  __asm__(KILN_MMA " {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
          : "+f"(upper[0]), "+f"(upper[2]), "+f"(lower[0]), "+f"(lower[2])
          : "r"(kiln_operand(a.first.x)), "r"(kiln_operand(a.first.y)),
            "r"(kiln_operand(a.second.x)), "r"(kiln_operand(a.second.y)), "r"(kiln_operand(b0)),
            "r"(kiln_operand(b1)));
#endif
}

KILN_INLINE void kiln_multiply_fragments(KilnFragment a, KilnFragment b, KilnSum* upper,
                                         KilnSum* lower) {
  kiln_multiply_half(a, b.first.x, b.second.x, upper, lower);
  kiln_multiply_half(a, b.first.y, b.second.y, upper + 1, lower + 1);
}

#else

// Without such units, an item keeps the words of its own rows and columns, and works alone.
typedef struct {
  KilnWord rows[KILN_BLOCK_DEPTH][2], columns[KILN_BLOCK_DEPTH][4];
} KilnFragment;

KILN_INLINE KilnFragment kiln_load_fragment(local const KilnWord* corner, int pitch) {
  KilnFragment fragment;
  KILN_SELDOM for (int n = 0; n < 4 * KILN_BLOCK_DEPTH; ++n) {
    fragment.rows[n / 4][n % 2] = corner[n / 4 * pitch + kiln_block_row() + n % 2];
    fragment.columns[n / 4][n % 4] = corner[n / 4 * pitch + kiln_block_column() + n % 4];
  }
  return fragment;
}

KILN_INLINE KilnFragment kiln_zero_fragment(void) { return (KilnFragment){0}; }

KILN_INLINE void kiln_multiply_fragments(KilnFragment a, KilnFragment b, KilnSum* upper,
                                         KilnSum* lower) {
  KILN_SELDOM for (int n = 0; n < 8 * KILN_BLOCK_DEPTH; ++n) {
    const int r = n % 2, c = n / 2 % 4, k = n / 8;
    const KilnWord x = a.rows[k][r], y = b.columns[k][c];
#if KILN_MATRIX_BITS == 16
    const float2 both = vload_half2(0, (const private half*)&x) * vload_half2(0, (const private half*)&y);
    (r == 0 ? upper : lower)[c] += both.x + both.y;
#else
    (r == 0 ? upper : lower)[c] += x * y;
#endif
  }
}

#endif
