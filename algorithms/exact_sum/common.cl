// Adds floats exactly, as one long integer in units of the least subnormal. Its hook:
//   Bits load(long i), the bits of a float or a double.
// The integer has DIGITS digits of DIGIT_BITS bits, each in a `long`, so that many additions pass
// before a carry. Each item has an integer of its own in local memory, so the time does not depend on
// the values. A CPU runs this with groups of one item.
//
// A group leaves WORDS words: its digits, and whether it has met each kind of value that is no number.

#define DIGIT_MASK ((1UL << DIGIT_BITS) - 1)
// The sign and the exponent lie in a value's high word, above so many bits of its fraction.
#define HIGH_FRACTION (FRACTION_BITS % 32)
#define UNIT_EXPONENT (1u << HIGH_FRACTION)
#define TOP_EXPONENT (0x80000000u - UNIT_EXPONENT)

// Between an item's digits. A CPU would update neighbours as one vector, and stall on the next value.
#define SPACING (GROUP > 1 ? GROUP : 2)

KILN_INLINE uint high_word(Bits bits) { return bits >> (FRACTION_BITS - HIGH_FRACTION); }
KILN_INLINE uint high_magnitude(Bits bits) { return high_word(bits) & 0x7fffffff; }

// The bit that stands for its kind, or none for a number.
KILN_INLINE uint special_of(Bits bits) {
  const Bits fraction = bits & (((Bits)1 << FRACTION_BITS) - 1);
  const uint infinity = high_word(bits) >> 31 ? MINUS_INFINITY : PLUS_INFINITY;
  return (uint)(high_magnitude(bits) >= TOP_EXPONENT) << (fraction != 0 ? NOT_A_NUMBER : infinity);
}

// A GPU is bound by these instructions, so they are few, and most have 32 bits.
KILN_INLINE void add_value(local long* digits, Bits bits) {
  // A number's exponent less one is its place, and what remains of the exponent is its leading bit.
  const uint excess = max(high_word(bits) & TOP_EXPONENT, UNIT_EXPONENT) - UNIT_EXPONENT;
  const uint high = high_magnitude(bits) - excess;
  const uint place = excess >> HIGH_FRACTION;
  const int sign = as_int(high_word(bits)) >> 31;
  local long* const digit = digits + place / DIGIT_BITS * SPACING;
  const uint shift = place % DIGIT_BITS;
#if FRACTION_BITS < 32
  *digit += (long)as_int(high) * ((sign | 1) * (1 << shift));
#else
  const long value = (as_long((ulong)high << 32 | (uint)bits) ^ sign) - sign;
  digit[0] += (uint)value << shift;
  digit[SPACING] += value >> (DIGIT_BITS - shift);
#endif
}

// A tile's values of one item.
typedef struct {
  Bits at[ROWS * KILN_PACK];
} Values;

KILN_INLINE void load_values(KILN_PARAMS long first, Values* values) {
#pragma unroll
  for (uint row = 0; row < ROWS; ++row) {
    load_pack(first + (row * GROUP + get_local_id(0)) * KILN_PACK, values->at + row * KILN_PACK);
  }
}

KILN_INLINE void add_values(local long* digits, uint* specials, const Values* values) {
  uint greatest = 0;
#pragma unroll
  for (uint k = 0; k < ROWS * KILN_PACK; ++k) greatest = max(greatest, high_magnitude(values->at[k]));
  if (greatest >= TOP_EXPONENT) {
#pragma unroll
    for (uint k = 0; k < ROWS * KILN_PACK; ++k) *specials |= special_of(values->at[k]);
  }
#pragma unroll
  for (uint k = 0; k < ROWS * KILN_PACK; ++k) add_value(digits, values->at[k]);
}

// Leaves all digits but the last within DIGIT_BITS bits.
KILN_INLINE void carry_digits(local long* digits) {
  long carry = 0;
  for (uint k = 0; k + 1 < DIGITS; ++k) {
    const long sum = digits[k * SPACING] + carry;
    digits[k * SPACING] = sum & DIGIT_MASK;
    carry = sum >> DIGIT_BITS;
  }
  digits[(DIGITS - 1) * SPACING] += carry;
}

// An item adds at most UNCARRIED values between carries.
kernel KILN_GROUP(GROUP) void add_exactly(KILN_PARAMS long n, long chunk, global long* partials) {
  local long all_digits[DIGITS * SPACING];
  local uint all_specials;
  const uint item = get_local_id(0);
  local long* const digits = all_digits + item;
  for (uint k = 0; k < DIGITS; ++k) digits[k * SPACING] = 0;
  if (item == 0) all_specials = 0;

  uint specials = 0;
  const long tile = GROUP * ROWS * KILN_PACK;
  const long end = min((long)(get_group_id(0) + 1) * chunk, n);
  for (long first = get_group_id(0) * chunk; first < end;) {
    const long last = min(first + (long)GROUP * UNCARRIED, end);
    // Few items fit a GPU's compute unit, so with AHEAD each loads its next values before it adds these.
    Values values = KILN_ZERO(Values), next = KILN_ZERO(Values);
    if (AHEAD && first + tile <= last) load_values(KILN_ARGS first, &next);
    for (; first + tile <= last; first += tile) {
      values = next;
      if (!AHEAD) load_values(KILN_ARGS first, &values);
      if (AHEAD && first + 2 * tile <= last) load_values(KILN_ARGS first + tile, &next);
      add_values(digits, &specials, &values);
    }
    for (long i = first + item; i < last; i += GROUP) {
      const Bits bits = load(i);
      specials |= special_of(bits);
      add_value(digits, bits);
    }
    carry_digits(digits);
    first = last;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (specials != 0) atomic_or(&all_specials, specials);

  // Teams of items share the digits, and leave each team's totals in its first columns.
  enum { TEAM = GROUP < 8 ? GROUP : 8 };
  for (uint k = item / TEAM; k < DIGITS; k += GROUP / TEAM) {
    local long* const row = all_digits + k * SPACING + item % TEAM;
    long sum = 0;
    // Each team starts in other banks.
#pragma unroll 8
    for (uint column = 0; column < GROUP; column += TEAM) sum += row[(column + k * TEAM) % GROUP];
    *row = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint word = item; word < WORDS; word += GROUP) {
    long sum = word < DIGITS ? 0 : all_specials >> (word - DIGITS) & 1;
    for (uint k = 0; word < DIGITS && k < TEAM; ++k) sum += all_digits[word * SPACING + k];
    partials[word * get_num_groups(0) + get_group_id(0)] = sum;
  }
}

// One group for each word.
kernel KILN_GROUP(GROUP) void add_partials(KILN_PARAMS long groups, global const long* partials,
                                           global long* words) {
  local long scratch[KILN_GROUP_SCRATCH];
  long sum = 0;
  for (long g = kiln_rank(); g < groups; g += GROUP) sum += partials[get_group_id(0) * groups + g];
#if GROUP > 1
  sum = kiln_group_reduce(KILN_ARGS sum, GROUP, scratch);
#endif
  if (kiln_rank() == 0) words[get_group_id(0)] = sum;
}
