// The checks of element-wise work, shapes, whole kernels and fused programs.
#pragma once

#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/program.hpp"
#include "tools/check/support.hpp"

namespace kiln::check {

inline void transform_structs(const Executor& e, std::size_t n) {
  const auto change = [](auto r) {
    if (r.kind < 100) return make<Affine>(r.place, cast<Word>(r.id >> 9));
    return make<Affine>(cast<Word>(r.rank), r.place * 3);
  };
  const auto in = records(n);
  std::vector<Affine> expected(n);
  std::ranges::transform(in, expected.begin(), change);
  require_start(transform(Buffer<Record>(e, in), change), expected);
}

inline void math(const Executor& e, std::size_t n) {
  const auto f = [](auto v) { return kiln::exp(v / 3) + kiln::sqrt(2 + kiln::sin(v)); };
  auto host = floats(n);
  const Buffer<float> out = transform(Buffer<float>(e, host), f);
  std::ranges::transform(host, host.begin(), f);
  require_start(out, host, is_near);
}

inline void long_loop(const Executor& e, std::size_t n) {
  const auto churn = [](auto passes) {
    Value<Word> x = 1;
    for (auto k : range(passes)) x = x * 1664525U + k;
    return x;
  };
  Word expected = 1;
  for (Word k = 0; k < n; ++k) expected = expected * 1664525U + k;
  require_start(transform(Buffer<Word>(e, 3, static_cast<Word>(n)), churn),
                std::vector(3, expected));
}

inline void atomics(const Executor& e, std::size_t n) {
  const auto in = words(n);
  std::vector<Word> expected(41);
  Buffer<Word> totals(e, expected);
  for_each(Buffer<Word>(e, in), [&](auto v) { atomic_add(totals[v % 41U], v >> 8); });
  for (const Word v : in) expected[v % 41] += v >> 8;
  require_start(totals, expected);
}

inline void whole_kernel(const Executor& e, std::size_t n) {
  const std::size_t group = std::min<std::size_t>(48, detail::traits_of(e).max_group_size);
  auto host = maps((n / 8 / group + 1) * group);
  Buffer<Affine> x(e, host);
  launch(Grid{host.size()}.with_group(group), [&](auto item) {
    x[item.global_id(0)] = item.group_inclusive_scan(x[item.global_id(0)], compose);
  });
  for (std::size_t i = 0; i < host.size(); ++i) {
    if (i % group != 0) host[i] = compose(host[i - 1], host[i]);
  }
  require_start(x, host);
}

// The sum of each element's neighbours above and to the right, which wrap around.
inline std::vector<float> stepped(const std::vector<float>& u, Sides sides) {
  std::vector<float> next(u.size());
  for (std::size_t i = 0; i < u.size(); ++i) {
    const std::size_t column = i % sides.columns;
    next[i] =
        u[(i + u.size() - sides.columns) % u.size()] + u[i - column + (column + 1) % sides.columns];
  }
  return next;
}

inline void step(const Buffer<float>& u, Buffer<float>& next, Sides sides) {
  next = u | views::reshape(sides.rows, sides.columns) |
         views::stencil(edge::wrap, [](auto at) { return at(-1, 0) + at(0, 1); });
}

inline void stencil(const Executor& e, std::size_t n) {
  const Sides sides(n);
  const auto u = floats(sides.size());
  Buffer<float> next(e, u.size());
  step(Buffer<float>(e, u), next, sides);
  require_start(next, stepped(u, sides));
}

// Each size would be a build of its own, so only the largest is specialised.
inline void specialised_stencil(const Executor& e, std::size_t n) {
  if (n != sizes[std::size(sizes) - 1]) return;
  struct Always {
    ~Always() { detail::set_specialising(executor, detail::Specialise::off); }
    const Executor& executor;
  } const always{e};
  detail::set_specialising(e, detail::Specialise::always);
  stencil(e, n + 2000);
}

inline void transpose(const Executor& e, std::size_t n) {
  const Sides sides(n);
  const auto in = maps(sides.size());
  const Buffer<Affine> x(e, in);
  Buffer<Affine> out(e, in.size());
  out = x | views::reshape(sides.rows, sides.columns) | views::transpose;
  require_start(out, drawn(in.size(), [&](Word, Word i) {
                  return in[i % sides.rows * sides.columns + i / sides.rows];
                }));
}

inline void fused_steps(const Executor& e, std::size_t n) {
  const Sides sides(std::min<std::size_t>(n, 1000));
  auto host = floats(sides.size());
  Buffer<float> u(e, host), next(e, host.size());
  fuse([&] {
    for (int k = 0; k < 8; ++k) {
      step(u, next, sides);
      swap(u, next);
      host = stepped(host, sides);
    }
  });
  require_start(u, host);
}

inline void fused_rows(const Executor& e, std::size_t n) {
  constexpr std::size_t width = 101;
  const std::size_t rows = n / width + 1;
  auto host = floats(rows * width);
  const Buffer<float> x(e, host);
  Buffer<float> centred(e, host.size());
  fuse([&] {
    const auto matrix = x | views::reshape(rows, width);
    centred = matrix - (sum(matrix, Axis{1}) | views::reshape(rows, 1));
  });
  for (auto row = host.begin(); row != host.end(); row += width) {
    const float total = std::accumulate(row, row + width, 0.0F);
    std::for_each(row, row + width, [total](float& v) { v -= total; });
  }
  require_start(centred, host);
}

}  // namespace kiln::check
