// A user's program on the component fft.
#include <kiln/fft.hpp>

int main() {
  kiln::Buffer<std::complex<float>> z(std::vector<std::complex<float>>(4, 1.0f));
  kiln::fft(z, z);
  return z.get(0) == 4.0f && z.get(1) == 0.0f ? 0 : 1;
}
