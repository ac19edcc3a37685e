// Writes results as a table and as JSON, and reads the JSON back.
#include "bench/harness/report.hpp"

#include <fmt/core.h>

#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, problem, size, contender, is_kiln, seconds, gb_per_second,
                                   copy_share, peak_bytes, ratio, note, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, device, commands, rows)

namespace {

constexpr std::string_view table_columns =
    "| {:<24} | {:>8} | {:<22} | {:>10} | {:>7} | {:>7} | {:>8} | {:>11} | {} |\n";

std::string figure(double value, fmt::format_string<double&> format) {
  return value > 0 ? fmt::format(format, value) : "";
}

}  // namespace

std::string size_text(std::size_t size) {
  return std::has_single_bit(size) ? fmt::format("2^{}", std::countr_zero(size))
                                   : std::to_string(size);
}

std::string table_head(const std::string& device) {
  return fmt::format("device: {}\n\n", device) +
         fmt::format(table_columns, "case", "size", "contender", "median ms", "GB/s", "of copy",
                     "peak MiB", "peer / Kiln", "note") +
         fmt::format(table_columns, "---", "--:", "---", "--:", "--:", "--:", "--:", "--:", "---");
}

std::string table_line(const Row& row) {
  return fmt::format(table_columns, row.problem, size_text(row.size), row.contender,
                     figure(row.seconds * 1e3, "{:.4f}"), figure(row.gb_per_second, "{:.1f}"),
                     figure(row.copy_share * 100, "{:.0f}%"),
                     figure(static_cast<double>(row.peak_bytes) / (1 << 20), "{:.1f}"),
                     figure(row.ratio, "{:.2f} x"), row.failure.empty() ? row.note : row.failure);
}

std::string to_json(const Report& report) {
  return nlohmann::json(report).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

void append_json(Report& report, const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Report more;
  try {
    nlohmann::json::parse(file).get_to(more);
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(fmt::format("{} was not written by --json: {}", path, error.what()));
  }
  if (!report.device.empty() && report.device != more.device) {
    throw std::runtime_error(
        fmt::format("{} is from {}, and the rest from {}", path, more.device, report.device));
  }
  report.device = more.device;
  report.commands.insert(report.commands.end(), more.commands.begin(), more.commands.end());
  report.rows.insert(report.rows.end(), more.rows.begin(), more.rows.end());
}

}  // namespace bench
