// Draws results as SVG.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/harness/report.hpp"

namespace bench {
namespace {

using Rows = std::vector<const Row*>;

constexpr double chart_width = 960;
constexpr double title_height = 64;

class Svg {
 public:
  void text(double x, double y, std::string_view words, std::string_view attributes = "") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>)", x, y, attributes);
    for (const char c : words) {
      body_ += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    body_ += "</text>\n";
  }

  void box(double x, double y, double width, double height, std::string_view colour) {
    body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                         "\n",
                         x, y, width, height, colour);
  }

  void curve(std::string_view points, std::string_view colour) {
    body_ += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)"
                         "\n",
                         points, colour);
  }

  std::string finish(double height, std::string_view title, std::string_view subtitle) {
    text(16, 26, title, R"(font-size="17" font-weight="bold")");
    text(16, 45, subtitle, R"(fill="#555")");
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" )"
                       R"(font-family="sans-serif" font-size="12" fill="#222">)"
                       "\n"
                       R"(<rect width="100%" height="100%" fill="white"/>)"
                       "\n{}</svg>\n",
                       chart_width, height, body_);
  }

 private:
  std::string body_;
};

// Kiln is orange, and each peer keeps one colour throughout a chart.
class Palette {
 public:
  std::string_view operator()(const Row& row) {
    constexpr std::string_view peers[] = {"#3b6ea5", "#4d9a6a", "#7d63a8", "#7a7a7a",
                                          "#3aa3b5", "#a89a3a", "#a8567e", "#2f3f55"};
    if (row.is_kiln) return row.ratio > 0 ? "#f2a65a" : "#e4572e";
    return peers[numbers_.try_emplace(row.contender, numbers_.size()).first->second % 8];
  }

 private:
  std::map<std::string, std::size_t> numbers_;
};

// The rows that have a time, grouped by one of their names in the order of first appearance.
std::vector<Rows> timed_by(const Rows& rows, std::string Row::*name) {
  std::vector<Rows> groups;
  for (const Row* row : rows) {
    if (row->seconds <= 0) continue;
    const auto same = std::ranges::find(groups, row->*name,
                                        [&](const Rows& group) { return group.front()->*name; });
    (same == groups.end() ? groups.emplace_back() : *same).push_back(row);
  }
  return groups;
}

std::vector<Rows> timed_cases(const Report& report) {
  Rows rows;
  for (const Row& row : report.rows) rows.push_back(&row);
  return timed_by(rows, &Row::problem);
}

void draw_bars(Svg& svg, Palette& palette, const Rows& rows, double left, double top) {
  constexpr double label_width = 150, longest_bar = 180;
  const double best = std::ranges::min(rows, {}, &Row::seconds)->seconds;
  svg.text(left, top + 12, fmt::format("{}, {}", rows[0]->problem, size_text(rows[0]->size)),
           R"(font-weight="bold")");
  for (const Row* row : rows) {
    top += 18;
    const double length = std::max(longest_bar * best / row->seconds, 1.0);
    svg.text(left + label_width - 6, top + 11, row->contender, R"(text-anchor="end")");
    svg.box(left + label_width, top, length, 14, palette(*row));
    const double ms = row->seconds * 1e3;
    svg.text(left + label_width + length + 5, top + 11,
             (ms < 100 ? fmt::format("{:.3g} ms", ms) : fmt::format("{:.0f} ms", ms)) +
                 (row->ratio > 0 ? fmt::format(" ({:.2f} x)", row->ratio) : ""));
  }
}

// Both axes are logarithmic, since sizes and rates each span many powers of ten.
void draw_panel(Svg& svg, Palette& palette, const Rows& rows, double left, double top) {
  constexpr double width = 250, height = 140;
  const auto across = [](const Row* row) { return std::log2(static_cast<double>(row->size)); };
  const auto up = [](const Row* row) {
    return std::log10(static_cast<double>(row->size) / row->seconds);
  };
  const auto [smallest, largest] = std::ranges::minmax(rows, {}, across);
  const auto [slowest, fastest] = std::ranges::minmax(rows, {}, up);
  const int low = static_cast<int>(std::floor(up(slowest)));
  const int high = static_cast<int>(std::floor(up(fastest))) + 1;
  const double first = across(smallest), span = std::max(across(largest) - first, 1.0);

  svg.text(left, top + 12, rows[0]->problem, R"(font-weight="bold")");
  left += 36;
  const double bottom = top + 24 + height;
  const auto y_of = [&](double power) { return bottom - height * (power - low) / (high - low); };
  for (int power = low; power <= high; ++power) {
    svg.box(left, y_of(power), width, 1, "#ddd");
    svg.text(left - 4, y_of(power) + 4, fmt::format("1e{}", power), R"(text-anchor="end")");
  }
  svg.text(left, bottom + 15, size_text(smallest->size));
  svg.text(left + width, bottom + 15, size_text(largest->size), R"(text-anchor="end")");

  double legend = bottom + 20;
  for (Rows& line : timed_by(rows, &Row::contender)) {
    std::ranges::sort(line, {}, &Row::size);
    const std::string_view colour = palette(*line[0]);
    std::string points;
    for (const Row* row : line) {
      const double x = left + width * (across(row) - first) / span, y = y_of(up(row));
      points += fmt::format("{:.1f},{:.1f} ", x, y);
      svg.box(x - 2, y - 2, 4, 4, colour);
    }
    svg.curve(points, colour);
    svg.box(left, legend + 4, 14, 4, colour);
    svg.text(left + 20, legend + 10, line[0]->contender);
    legend += 15;
  }
}

// Lays the cases out in lines of `columns`, and returns the height. A case takes `fixed` and then
// `each` for every contender.
template <class Draw>
double lay_out(Svg& svg, const std::vector<Rows>& cases, int columns, double fixed, double each,
               Draw draw) {
  Palette palette;
  double top = title_height, bottom = top;
  int column = 0;
  for (const Rows& rows : cases) {
    draw(svg, palette, rows, 16 + column * (chart_width - 16) / columns, top);
    const auto contenders = static_cast<double>(timed_by(rows, &Row::contender).size());
    bottom = std::max(bottom, top + fixed + each * contenders);
    column = (column + 1) % columns;
    if (column == 0) top = bottom;
  }
  return bottom;
}

}  // namespace

std::string bar_chart(const Report& report) {
  std::vector<Rows> cases = timed_cases(report);
  for (Rows& rows : cases) {
    const std::size_t largest = std::ranges::max(rows, {}, &Row::size)->size;
    std::erase_if(rows, [&](const Row* row) { return row->size != largest; });
    // Of a contender that was measured twice, the later time stands.
    const std::vector<Rows> contenders = timed_by(rows, &Row::contender);
    rows.clear();
    for (const Rows& repeats : contenders) rows.push_back(repeats.back());
  }
  Svg svg;
  const double height = lay_out(svg, cases, 2, 30, 18, draw_bars);
  return svg.finish(height, report.device,
                    "Speed: a longer bar is faster. Median time, and in brackets that time over "
                    "Kiln's.");
}

std::string sweep_chart(const Report& report) {
  Svg svg;
  const double height = lay_out(svg, timed_cases(report), 3, 198, 15, draw_panel);
  return svg.finish(height, report.device,
                    "Elements per second against the number of elements: higher is faster.");
}

}  // namespace bench
