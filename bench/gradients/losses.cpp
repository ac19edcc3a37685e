// A network, a wave and a Gaussian mixture, each written once for both its value and its gradient.
#include "bench/gradients/losses.hpp"

namespace bench {
namespace {

namespace views = kiln::views;

template <class F, class... Others>
Loss loss_of(const F& value, Floats& probed, const Others&... others) {
  const auto gradient = [&] {
    auto all = kiln::value_and_grad(value, probed, others...);
    return std::pair(std::get<0>(all), std::move(std::get<1>(all)));
  };
  return {[&] { return kiln::fuse(value); }, gradient, probed};
}

Floats centred(std::size_t n, int seed, float scale) { return scale * (pattern(n, seed) - 0.5f); }

}  // namespace

void network(const MeasureLoss& measure) {
  constexpr std::size_t rows = 16384, inputs = 64, hidden = 1024, outputs = 16;
  const Floats x = centred(rows * inputs, 1, 2), wanted = centred(rows * outputs, 2, 1);
  Floats w1 = centred(inputs * hidden, 3, 0.25f), b1 = centred(hidden, 4, 1);
  Floats w2 = centred(hidden * outputs, 5, 0.06f), b2 = centred(outputs, 6, 1);
  const auto value = [&] {
    const Floats h = kiln::tanh(
        kiln::matmul(x | views::reshape(rows, inputs), w1 | views::reshape(inputs, hidden)) + b1);
    const Floats error =
        kiln::matmul(h | views::reshape(rows, hidden), w2 | views::reshape(hidden, outputs)) + b2 -
        wanted;
    return kiln::async::sum(error * error);
  };
  measure(loss_of(value, w1, b1, w2, b2));
}

void wave(const kiln::Executor& executor, std::size_t side, int steps, bool stiffening,
          const MeasureLoss& measure) {
  Floats start(executor, side * side), height(executor, start.size()),
      before(executor, start.size());
  kiln::copy(centred(start.size(), 1, 0.2f), start);
  const auto pull = [](auto at) {
    return 0.4f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0));
  };
  const auto stiffer = [=](auto at) { return pull(at) - 0.1f * at(0, 0) * at(0, 0) * at(0, 0); };
  const auto value = [&] {
    const auto step = [&](const auto& force) {
      before =
          2 * height - before +
          (height | views::reshape(side, side) | views::stencil(kiln::edge::constant(0), force));
      swap(height, before);
    };
    height = start;
    before = start;
    for (int k = 0; k < steps; ++k) stiffening ? step(stiffer) : step(pull);
    return kiln::async::sum(height * height);
  };
  measure(loss_of(value, start));
}

void mixture(const MeasureLoss& measure) {
  constexpr std::size_t n = 65536, k = 32, d = 16;
  const Floats points = centred(n * d, 1, 2);
  Floats means = centred(k * d, 2, 1), log_scales = centred(k * d, 3, 0.5f),
         logits = centred(k, 4, 1);
  const auto value = [&] {
    const Floats scales = kiln::exp(log_scales);
    const auto gaps = ((points | views::reshape(n, 1, d)) - (means | views::reshape(k, d))) *
                      (scales | views::reshape(k, d));
    const Floats distances =
        kiln::sum(gaps | views::transform([](auto gap) { return gap * gap; }), kiln::Axis{2});
    const Floats heights = logits + kiln::sum(log_scales | views::reshape(k, d), kiln::Axis{1});
    const auto logs = heights - 0.5f * (distances | views::reshape(n, k));
    const Floats top = kiln::max_value(logs, kiln::Axis{1});
    const Floats totals = kiln::sum(kiln::exp(logs - (top | views::reshape(n, 1))), kiln::Axis{1});
    return kiln::async::sum(top + kiln::log(totals)) -
           float{n} * kiln::log(kiln::async::sum(kiln::exp(logits)));
  };
  measure(loss_of(value, means, log_scales, logits));
}

}  // namespace bench
