// What the lambdas of `check_digit` are timed against, as one would first write it in OpenCL C.
kernel void check_digit(global const int* numbers, global int* digits) {
  const int i = get_global_id(0);
  int number = numbers[i], total = 0;
  for (int place = 0; place < 8; ++place) {
    const int digit = number % 10 * (place % 2 == 0 ? 2 : 1);
    total += digit / 10 + digit % 10;
    number /= 10;
  }
  digits[i] = (10 - total % 10) % 10;
}
