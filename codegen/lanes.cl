// The vector at an address of any alignment. PoCL's vload and vstore move it in small pieces.
#define KILN_LANES(space, Vector, address) \
  ((space struct __attribute__((packed, may_alias)) { Vector lanes; }*)(address))->lanes
// One lane of a named vector, in a loop over `lane`.
#define KILN_LANE(Scalar, vector) ((private Scalar*)&(vector))[lane]
