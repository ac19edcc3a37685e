// Rounds a double to a half once. The float between them is rounded to odd, which keeps the trace of
// what it drops.
static ushort kiln_double_to_half(double value) {
  const float near = (float)value;
  const double back = near;
  const int step = fabs(back) < fabs(value) ? 1 : fabs(back) > fabs(value) ? -1 : 0;
  return kiln_to_half(as_float(as_int(near) + (as_int(near) & 1 ? 0 : step)));
}
