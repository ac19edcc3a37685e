// The status through which the tiles of a single pass tell each other their carries.
//
// An entry is a Carry cut into STATUS_WORDS. Each word is stored in one atomic write with the bit
// READY, and then keeps its value, so a reader that finds that bit in all of them needs no fence.

// For status words that lie in fresh memory.
kernel void sweep_clear(KILN_PARAMS global ulong* words, long count) {
  if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}

#if TAKES_OVER
typedef uint StatusWord;
#else
typedef ulong StatusWord;
#endif
#define READY ((StatusWord)1 << (8 * sizeof(StatusWord) - 1))

typedef struct {
  global StatusWord* words;
  uint entries;
} Status;

// Word w of all entries lies together, so that a batch is read in coalesced accesses.
KILN_INLINE global StatusWord* status_word(Status status, uint entry, uint w) {
  return status.words + w * (long)status.entries + entry;
}

typedef union {
  uint words[1 + STATUS_WORDS];
  Carry carry;
} CarryWords;

#if TAKES_OVER

// Not every device has 64-bit atomics, so a word holds the carry's next 31 bits.
KILN_INLINE void write_status(Status status, uint entry, Carry carry) {
  CarryWords cut = {{0}};
  cut.carry = carry;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const uint at = 31 * w / 32;
    const uint bits = upsample(cut.words[at + 1], cut.words[at]) >> 31 * w % 32;
    kiln_publish(status_word(status, entry, w), READY | bits);
  }
}

// False if the entry has not come after MOST_PEEKS cheap tries and MOST_POLLS sure ones.
KILN_INLINE bool await_status(Status status, uint entry, local Carry* carry) {
  uint words[STATUS_WORDS + 1] = {0};
  uint ready = 0;
#pragma unroll 1
  for (uint tries = 0; !ready && tries < MOST_PEEKS + MOST_POLLS; ++tries) {
    ready = READY;
#pragma unroll
    for (uint w = 0; w < STATUS_WORDS; ++w) {
      global uint* const word = status_word(status, entry, w);
      words[w] = tries < MOST_PEEKS ? kiln_peek(word) : kiln_poll(word);
      ready &= words[w];
    }
  }
  CarryWords cut = {{0}};
#pragma unroll
  for (uint k = 0; 32 * k / 31 < STATUS_WORDS; ++k) {
    const uint w = 32 * k / 31;
    cut.words[k] = ((ulong)(words[w + 1] & ~READY) << 31 | (words[w] & ~READY)) >> 32 * k % 31;
  }
  *carry = cut.carry;
  return ready != 0;
}

#else

// The first word holds the count, if the sweep is COUNTED, and each other 32 bits of the value.
KILN_INLINE void write_status(Status status, uint entry, Carry carry) {
  CarryWords cut = {{0}};
  cut.carry = carry;
#pragma unroll
  for (uint w = 0; w < STATUS_WORDS; ++w) {
    const ulong bits =
        COUNTED && w == 0 ? upsample(cut.words[COUNTED], cut.words[0]) : cut.words[COUNTED + w];
    kiln_publish64(status_word(status, entry, w), READY | bits);
  }
}

KILN_INLINE bool await_status(Status status, uint entry, local Carry* carry) {
  CarryWords cut;
  ulong ready;
  do {
    ready = READY;
#pragma unroll
    for (uint w = 0; w < STATUS_WORDS; ++w) {
      const ulong word = kiln_poll64(status_word(status, entry, w));
      cut.words[w == 0 ? 0 : COUNTED + w] = (uint)word;
      if (COUNTED && w == 0) cut.words[COUNTED] = (word & ~READY) >> 32;
      ready &= word;
    }
  } while (!ready);
  *carry = cut.carry;
  return true;
}

#endif
