// Posts a small result to the host's mailbox. runtime/exec/mailbox.hpp has the same two sizes.
#define MAILBOX_SLOTS 256
#define LETTER_WORDS 16

// `mailbox` is null if the host wants no letter.
#define LETTER_PARAMS volatile global ulong* mailbox, ulong letter
#define LETTER_ARGS mailbox, letter

// The word and the letter's stamp travel in one write, so the host needs no fence.
void post_word(LETTER_PARAMS, uint word, uint bits) {
  if (!mailbox) return;
  mailbox[letter % MAILBOX_SLOTS * LETTER_WORDS + word] = upsample((uint)letter | 1u << 31, bits);
}

#define POST(Type, result)                                                        \
  do {                                                                            \
    union {                                                                       \
      uint words[(sizeof(Type) + 3) / 4];                                         \
      Type value;                                                                 \
    } content = {{0}};                                                            \
    content.value = result;                                                       \
    if (sizeof content.words > 4 * LETTER_WORDS) break;                           \
    _Pragma("unroll") for (uint w = 0; w < (sizeof(Type) + 3) / 4; ++w) {         \
      post_word(LETTER_ARGS, w, content.words[w]);                                \
    }                                                                             \
  } while (0)
