// The Black-Scholes price of a European call, for plain and traced values alike.
#pragma once

#include <numbers>

#include <kiln/kiln.hpp>

inline constexpr auto normal_cdf = [](auto x) {
  return 0.5F * kiln::erfc(x * (-std::numbers::sqrt2_v<float> / 2));
};

inline constexpr auto call_price = [](auto spot, auto strike, auto years, auto rate,
                                      auto volatility) {
  const auto spread = volatility * kiln::sqrt(years);
  const auto d1 = (kiln::log(spot / strike) + rate * years) / spread + 0.5F * spread;
  return spot * normal_cdf(d1) - strike * kiln::exp(-rate * years) * normal_cdf(d1 - spread);
};
