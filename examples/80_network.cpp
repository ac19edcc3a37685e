// Trains a network with one hidden layer to tell the inside of a ring from the rest of a square.
#include <cstdio>

#include <kiln/kiln.hpp>

namespace views = kiln::views;
using Floats = kiln::Buffer<float>;

constexpr int points = 1024, hidden = 32;

Floats random_floats(int count, int seed) {
  Floats numbers(count);
  kiln::generate(numbers, seed, [](auto& g) { return g.uniform(-1.0f, 1.0f); });
  return numbers;
}

// 1 for each point in the ring, and -1 for the others.
Floats labels_of(const Floats& xy) {
  return Floats(views::iota(0, points) | views::transform([&](auto i) {
                  const auto radius = kiln::hypot(xy[2 * i], xy[2 * i + 1]);
                  return kiln::select(radius > 0.45f && radius < 0.9f, 1.0f, -1.0f);
                }));
}

int main() {
  Floats w1 = random_floats(2 * hidden, 1), b1 = random_floats(hidden, 2), w2(hidden, 0.0f);
  const auto score = [&](const Floats& xy) {
    const auto sums = kiln::matmul(xy | views::reshape(points, 2), w1 | views::reshape(2, hidden));
    return Floats(kiln::matmul(kiln::tanh(3 * (sums + b1)), w2));
  };

  // Gradient descent with momentum, on the logistic loss.
  const Floats training = random_floats(2 * points, 3), labels = labels_of(training);
  Floats speed1(w1.size(), 0.0f), speed_b(b1.size(), 0.0f), speed2(w2.size(), 0.0f);
  const auto descend = [](Floats& weights, Floats& speed, const Floats& slope) {
    speed = 0.95f * speed - 0.1f / points * slope;
    weights += speed;
  };
  const auto total_loss = [&] {
    return kiln::async::sum(kiln::log1p(kiln::exp(-labels * score(training))));
  };
  for (int step = 0; step <= 600; ++step) {
    const auto [loss, by_w1, by_b1, by_w2] = kiln::value_and_grad(total_loss, w1, b1, w2);
    descend(w1, speed1, by_w1);
    descend(b1, speed_b, by_b1);
    descend(w2, speed2, by_w2);
    if (step % 200 == 0) std::printf("step %3d: loss %.3f\n", step, loss.get() / points);
  }

  const Floats unseen = random_floats(2 * points, 4);
  const std::size_t right = kiln::count(score(unseen) * labels_of(unseen) > 0, true);
  std::printf("%zu of %d new points get the right label\n", right, points);
  return right > 0.95 * points ? 0 : 1;
}
