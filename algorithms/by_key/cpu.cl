// One tile of a reduction or a scan by key on a CPU.

typedef int Tile;

KILN_INLINE void pass_elements(KILN_PARAMS bool write, long i, long last, Carry* carry) {
  Key previous = load_key(i - 1);
  for (; i < last; ++i) {
    const Key key = load_key(i);
    const Acc result = pass_element(KILN_ARGS carry, !same_key(previous, key), key, load(i), write);
    if (!REDUCE && write) store(i, result);
    previous = key;
  }
}

KILN_INLINE void sweep_tile(KILN_PARAMS long first, uint size, long n, Sweep* sweep, local Tile* tile) {
  const long last = first + size;
  Carry carry = sweep->running;
  if (!sweep->started) {
    const Key key = load_key(first);
    carry.heads = 0;
    carry.value = load(first);
    if (first == 0 || !same_key(load_key(first - 1), key)) {
      const Acc result = pass_element(KILN_ARGS & carry, true, key, carry.value, sweep->write);
      if (!REDUCE && sweep->write) store(first, result);
    }
    ++first;
  }
  if (sweep->write) {
    pass_elements(KILN_ARGS true, first, last, &carry);
    if (REDUCE && last == n) store(carry.heads - 1, carry.value);
  } else {
    pass_elements(KILN_ARGS false, first, last, &carry);
  }
  sweep->running = carry;
  sweep->started = true;
}
