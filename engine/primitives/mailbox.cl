// Posts a small result to the host's mailbox: see runtime/exec/mailbox.hpp.

// `mailbox` is null if the host wants nothing posted. `sequence` numbers the executor's messages.
#define MAILBOX_PARAMS volatile global ulong* mailbox, ulong sequence
#define MAILBOX_ARGS mailbox, sequence

// The word and its message's stamp travel in one write, so the host needs no fence.
void post_word(MAILBOX_PARAMS, uint word, uint bits) {
  if (!mailbox) return;
  const uint stamp = (uint)sequence | MAILBOX_STAMP;
  mailbox[sequence % MAILBOX_SLOTS * MAILBOX_WORDS + word] = upsample(stamp, bits);
}

// Posts a value of any type, if it fits, as in POST(MAILBOX_ARGS, float, sum).
#define POST(to, Type, result)                                            \
  do {                                                                    \
    union {                                                               \
      uint words[(sizeof(Type) + 3) / 4];                                 \
      Type value;                                                         \
    } cut = {{0}};                                                        \
    cut.value = result;                                                   \
    if (sizeof cut.words > 4 * MAILBOX_WORDS) break;                      \
    _Pragma("unroll") for (uint w = 0; w < (sizeof(Type) + 3) / 4; ++w) { \
      post_word(to, w, cut.words[w]);                                     \
    }                                                                     \
  } while (0)
