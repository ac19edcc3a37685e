// Runs a kernel from a .cl file on a Mirror: a buffer with a copy that the host can index.
#include <iostream>

#include <kiln/kiln.hpp>

int main() {
  kiln::Mirror<float> values(1000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
  values.write();

  const auto module = kiln::Module::from_file(KILN_EXAMPLES_DIR "/22_mirror.cl");
  module.kernel("multiply")(kiln::Grid{values.size()}, values, 2.5f);

  const float before = values[100];  // The host's copy changes only on read().
  values.read();
  std::cout << before << " became " << values[100] << '\n';
  return before == 100 && values[100] == 250 ? 0 : 1;
}
