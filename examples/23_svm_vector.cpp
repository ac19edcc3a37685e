// Lets the host and the device take turns on one vector in shared virtual memory.
#include <iostream>

#include <kiln/kiln.hpp>

int main() {
  if (!kiln::default_device().supports(kiln::ocl::Capability::svm)) {
    std::cout << "SKIPPED 23_svm_vector: the device has no shared virtual memory\n";
    return 0;
  }
  kiln::SvmVector<int> numbers;
  for (int i = 1; i <= 100; ++i) numbers.push_back(i);

  numbers = numbers * numbers;  // On the device.
  numbers[0] = 0;               // On the host, once the device is done.
  const std::int64_t total = kiln::sum(numbers);

  std::cout << "2^2 + ... + 100^2 = " << total << '\n';
  return total == 338349 && numbers.back() == 10000 ? 0 : 1;
}
