// The results of a run, and the forms in which they are written.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

/// One contender on one case at one size. A figure that is not known is zero.
struct Row {
  std::string problem;
  std::size_t size = 0;
  std::string contender;
  bool is_kiln = false;
  double seconds = 0;
  double gb_per_second = 0;
  double copy_share = 0;  ///< Its rate over that of a plain copy which moves as many bytes.
  std::size_t peak_bytes = 0;
  double ratio = 0;  ///< Its time over Kiln's: above 1, Kiln is faster.
  std::string note;
  std::string failure;
};

struct Report {
  std::string device;
  std::vector<std::string> commands;
  std::vector<Row> rows;
};

/// The table is Markdown, with its columns lined up.
std::string table_head(const std::string& device);
std::string table_line(const Row& row);

std::string to_json(const Report& report);
/// Adds the rows of a file that holds `to_json`. Throws if they are from another device.
void append_json(Report& report, const std::string& path);

/// SVG: a bar for each contender, at the largest size of each case.
std::string bar_chart(const Report& report);
/// SVG: a panel for each case, with each contender's rate against the size.
std::string sweep_chart(const Report& report);

/// "2^20" for a power of two, else the digits.
std::string size_text(std::size_t size);

}  // namespace bench
