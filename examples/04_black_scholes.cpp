// Option prices, their Greeks from kiln::grad, and a Monte Carlo price from kiln::Rng. Checks them
// against the closed forms.
#include "04_black_scholes.hpp"

#include <iostream>

int main() {
  const float strike = 100;
  const float years = 1.5F;
  const float rate = 0.03F;
  const float volatility = 0.25F;
  const kiln::Buffer<float> spots = 60.0F + 0.08F * kiln::views::iota(0, 1001);

  const auto greeks = kiln::transform(spots, [=](auto spot) {
    const auto by_spot = [&](auto s) { return call_price(s, strike, years, rate, volatility); };
    const auto by_all = [&](auto s, auto t, auto r, auto v) {
      return call_price(s, strike, t, r, v);
    };
    const auto [delta, by_years, rho, vega] = kiln::grad(by_all)(spot, years, rate, volatility);
    const auto gamma = kiln::grad(kiln::grad(by_spot))(spot);
    return kiln::make<std::array<float, 5>>(delta, gamma, vega, -by_years, rho);
  });

  double worst = 0;
  const std::vector<std::array<float, 5>> found = greeks.to_vector();
  const std::vector<float> host_spots = spots.to_vector();
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double s = host_spots[i];
    const double spread = volatility * std::sqrt(years);
    const double d1 = (std::log(s / strike) + rate * years) / spread + spread / 2;
    const double density = std::exp(-d1 * d1 / 2) / std::sqrt(2 * std::numbers::pi);
    const double owed = strike * std::exp(-rate * years) * normal_cdf(d1 - spread);
    const double closed[] = {normal_cdf(d1), density / (s * spread), s * density * std::sqrt(years),
                             -s * density * spread / (2 * years) - rate * owed, years * owed};
    for (std::size_t k = 0; k < 5; ++k)
      worst = std::max(worst, std::abs(found[i][k] / closed[k] - 1));
  }

  // Each element draws from the stream of its own index, so any device gets the same paths.
  const int paths = 1 << 20;
  const auto payoff = [=](auto path) {
    const auto z = kiln::Rng(2024, path).normal();
    const auto drift = (rate - volatility * volatility / 2) * years;
    return kiln::max(100 * kiln::exp(drift + volatility * std::sqrt(years) * z) - strike, 0);
  };
  const float simulated = std::exp(-rate * years) / paths *
                          kiln::sum(kiln::views::iota(0, paths) | kiln::views::transform(payoff));
  const float exact = call_price(100.0F, strike, years, rate, volatility);

  std::cout << "worst relative error of a Greek: " << worst << "\nprice at the money: " << exact
            << ", by Monte Carlo " << simulated << '\n';
  // The simulation's standard error is 0.022.
  return worst < 1e-3 && std::abs(simulated - exact) < 0.09F ? 0 : 1;
}
