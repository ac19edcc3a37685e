// Streams data through the device in chunks. Each upload runs beside the kernel of the chunk before
// it, and a profile shows where the time went.
#include <cstdio>
#include <vector>

#include <kiln/kiln.hpp>

namespace {

constexpr std::size_t chunk_size = 1 << 20;
constexpr int chunk_count = 8;

// Stands for a file or a sensor.
std::vector<float> load_chunk(int number) {
  return std::vector<float>(chunk_size, static_cast<float>(number));
}

}  // namespace

int main() {
  kiln::Buffer<float> energy(std::vector<float>(chunk_size, 0.0f));
  kiln::Buffer<float> chunks[] = {kiln::Buffer<float>(chunk_size), kiln::Buffer<float>(chunk_size)};

  const kiln::Profile profile(stdout);  // Prints its table when main ends.
  kiln::async::copy(load_chunk(0), chunks[0]);
  for (int i = 0; i < chunk_count; ++i) {
    // The copy takes over the vector, and waits by itself for the kernel that last read its buffer.
    if (i + 1 < chunk_count) kiln::async::copy(load_chunk(i + 1), chunks[(i + 1) % 2]);
    energy = energy + chunks[i % 2] * chunks[i % 2];
  }

  const auto download = kiln::async::copy(energy);
  const std::vector<float> expected(chunk_size, 0 + 1 + 4 + 9 + 16 + 25 + 36 + 49);
  const bool right = download.get() == expected;
  std::printf("The sums of squares are %s.\n", right ? "right" : "wrong");
  return right ? 0 : 1;
}
