// Stencils of distributed ranges, against loops on the host.
#include <algorithm>

#include <kiln/dsl/control.hpp>

#include "tests/distributed/support.hpp"

namespace kiln::test {
namespace {

enum class Rule { clamp, wrap, constant };

// It reaches further up than down, and further on one side of a branch.
constexpr auto lopsided = [](auto at) {
  return at(0, 0) % 2U == 0U ? at(1, -1) * 3U + at(-1, 0) : at(-2, 1) - at(0, 2);
};

Words on_host(const Words& in, int h, int w, Rule rule) {
  Words out;
  for (int i = 0; i < h * w; ++i) {
    out.push_back(lopsided([&](int down, int right) {
      const int y = i / w + down, x = i % w + right;
      if (rule == Rule::wrap) return in[(y + 2 * h) % h * w + (x + 2 * w) % w];
      if (rule == Rule::constant && (y < 0 || y >= h || x < 0 || x >= w)) return Word{7};
      return in[std::clamp(y, 0, h - 1) * w + std::clamp(x, 0, w - 1)];
    }));
  }
  return out;
}

template <class Edge>
void check_stencil(const Edge& edge, Rule rule) {
  for (const auto& shape : {std::pair{0, 4}, {1, 9}, {3, 1}, {70, 19}}) {
    const int h = shape.first, w = shape.second;
    CAPTURE(h, w, rule);
    const Words host = random_vector<Word>(h * w, 1);
    const Words once = on_host(host, h, w, rule);
    for_each_cut(host.size(), [&](const Team& team, const Sizes& sizes) {
      auto x = cut(team, sizes, host);
      const auto u = x | views::reshape(h, w);
      Distributed y = u | views::stencil(edge, lopsided);
      CHECK(y.to_vector() == once);
      u = u | views::stencil(edge, lopsided);
      CHECK(x.to_vector() == once);
    });
  }
}

TEST_CASE("a stencil sees across the ends of parts, which need not be the ends of rows") {
  check_stencil(edge::clamp, Rule::clamp);
  check_stencil(edge::wrap, Rule::wrap);
  check_stencil(edge::constant(7U), Rule::constant);
}

TEST_CASE("a flat stencil may reach over whole parts, but not by a traced offset") {
  const Words host = random_vector<Word>(40, 2);
  Words rotated = host;
  std::rotate(rotated.begin(), rotated.begin() + 13, rotated.end());
  for_each_cut(40, [&](const Team& team, const Sizes& sizes) {
    auto x = cut(team, sizes, host);
    x = x | views::stencil(edge::wrap, [](auto at) { return at(13); });
    CHECK(x.to_vector() == rotated);
  });
  Distributed<Word> x(teams().back(), host);
  const auto wandering = [](auto at) { return at(at(0) % 3U); };
  CHECK_ERROR(x = x | views::stencil(edge::wrap, wandering), UsageError, says("host integers"));
  CHECK_ERROR(x | views::reshape(6, 7), UsageError, says("40"));
}

}  // namespace
}  // namespace kiln::test
