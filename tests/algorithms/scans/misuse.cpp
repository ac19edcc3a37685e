// Mistakes with the scans and their kin that must fail to compile, each with a sentence.
#include <kiln/kiln.hpp>

void misuse(kiln::Buffer<float>& x, const kiln::Buffer<float>& fixed, kiln::Buffer<int>& counts) {
  kiln::inclusive_scan(x, fixed);   // error: A kernel cannot write this range
  kiln::histogram(x, counts);       // error: use kiln::histogram_even
  kiln::segmented_reduce(x, x, x);  // error: The offsets of segments are integers
}

void misuse(kiln::Buffer<int>& k, kiln::Buffer<kiln::Vec<float, 2>>& v, std::equal_to<> same) {
  kiln::inclusive_scan_by_key(k, v, v, same);  // error: It comes before the test of the keys
}
