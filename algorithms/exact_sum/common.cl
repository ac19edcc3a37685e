// Adds floats exactly, as one long integer in units of the least subnormal. Its hook:
//   Bits load(long i), the bits of a float or a double.
// The integer has DIGITS digits of DIGIT_BITS bits, each in a `long`, so that many additions pass
// before a carry. Each item has an integer of its own in local memory, so the time does not depend on
// the values. A CPU runs this with groups of one item.
//
// A group leaves WORDS words: its digits, and whether it has met each kind of value that is no number.

#define SIGN_PLACE (8 * sizeof(Bits) - 1)
#define TOP_EXPONENT ((1u << (SIGN_PLACE - FRACTION_BITS)) - 1)
#define DIGIT_MASK ((1UL << DIGIT_BITS) - 1)

// Between an item's digits. A CPU would update neighbours as one vector, and stall on the next value.
#define SPACING (GROUP > 1 ? GROUP : 2)

KILN_INLINE void add_value(local long* digits, uint* specials, Bits bits) {
  const uint exponent = (uint)(bits >> FRACTION_BITS) & TOP_EXPONENT;
  const Bits fraction = bits & (((Bits)1 << FRACTION_BITS) - 1);
  const Bits negative = bits >> SIGN_PLACE;
  if (exponent == TOP_EXPONENT) {
    *specials |= 1u << (fraction != 0 ? NOT_A_NUMBER : negative ? MINUS_INFINITY : PLUS_INFINITY);
  }
  const uint place = max(exponent, 1u) - 1;
  const uint shift = place % DIGIT_BITS;
  local long* const digit = digits + place / DIGIT_BITS * SPACING;
  const Bits magnitude = exponent != 0 ? fraction | (Bits)1 << FRACTION_BITS : fraction;
  const Bits signed_bits = (magnitude ^ -negative) + negative;
#if FRACTION_BITS < 32
  *digit += (long)as_int(signed_bits) * (1 << shift);
#else
  const long value = as_long(signed_bits);
  digit[0] += (uint)value << shift;
  digit[SPACING] += value >> (DIGIT_BITS - shift);
#endif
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
    for (; first + tile <= last; first += tile) {
      Bits values[ROWS][KILN_PACK];
#pragma unroll
      for (uint row = 0; row < ROWS; ++row) load_pack(first + (row * GROUP + item) * KILN_PACK, values[row]);
#pragma unroll
      for (uint k = 0; k < ROWS * KILN_PACK; ++k) {
        add_value(digits, &specials, values[k / KILN_PACK][k % KILN_PACK]);
      }
    }
    for (long i = first + item; i < last; i += GROUP) add_value(digits, &specials, load(i));
    carry_digits(digits);
    first = last;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (specials != 0) atomic_or(&all_specials, specials);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint word = item; word < WORDS; word += GROUP) {
    long sum = word < DIGITS ? 0 : all_specials >> (word - DIGITS) & 1;
    // Each item starts in another bank.
#pragma unroll 8
    for (uint k = 0; word < DIGITS && k < GROUP; ++k) sum += all_digits[word * SPACING + (k + item) % GROUP];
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
