// Reads a symmetric matrix from a Matrix Market file, with CHOLMOD.
#pragma once

#include <cholmod.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "42_matrices.hpp"

struct MarketText {
  std::string lines;
  std::size_t entries = 0;
};

/// The file without its comments. CHOLMOD would take the 4 of "4,5" and ignore the rest, so each
/// line must have the form that the format gives it.
inline MarketText checked_text(const std::string& path) {
  struct Form {
    std::regex pattern;
    const char* description;
  };
  const Form banner = {
      std::regex(
          R"(%%MatrixMarket\s+matrix\s+coordinate\s+(real|integer)\s+(general|symmetric)\s*)",
          std::regex::icase),
      "the banner \"%%MatrixMarket matrix coordinate real general\", or with integer or symmetric"};
  const Form sizes = {std::regex(R"((\s*\b\d{1,9}\b){3}\s*)"),
                      "the numbers of rows, columns and entries, each below a billion"};
  const Form entry = {
      std::regex(R"(\s*(0*[1-9]\d{0,8}\s+){2}[-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?\s*)"),
      "a row and a column, counted from 1, and a number such as -4.5e3"};
  constexpr std::size_t longest_line = 1024;

  std::ifstream file(path);
  MarketText text;
  const Form* form = &banner;
  std::string line;
  for (std::size_t number = 1; std::getline(file, line); ++number) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.empty() || (line[0] == '%' && form != &banner)) continue;
    const std::string where = path + ":" + std::to_string(number) + ": ";
    if (line.find_first_of(std::string("\r\0", 2)) != std::string::npos) {
      throw std::runtime_error(where + "expected plain text; unpack it, or save it as UTF-8 with " +
                               "LF or CRLF line ends");
    }
    if (line.size() > longest_line || !std::regex_match(line, form->pattern)) {
      throw std::runtime_error(where + "expected " + form->description + ", but found \"" +
                               line.substr(0, 80) + "\"");
    }
    if (form == &entry) {
      ++text.entries;
      // Fortran's exponent.
      if (const auto d = line.find_first_of("dD"); d != std::string::npos) line[d] = 'e';
    }
    text.lines += line + '\n';
    form = form == &banner ? &sizes : &entry;
  }
  if (!file.eof()) throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  if (text.entries == 0) throw std::runtime_error(path + " has no entries");
  return text;
}

inline Matrix read_matrix(const std::string& path) {
  const auto require = [&](bool holds, const std::string& fault) {
    if (!holds) throw std::runtime_error(path + " " + fault);
  };
  MarketText text = checked_text(path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      fmemopen(text.lines.data(), text.lines.size(), "r"), std::fclose);

  static std::string complaint;
  cholmod_common common;
  cholmod_start(&common);
  common.print = 0;
  common.error_handler = [](int, const char*, int, const char* message) { complaint = message; };
  const auto release = [&](cholmod_triplet* t) { cholmod_free_triplet(&t, &common); };
  const std::unique_ptr<cholmod_triplet, decltype(release)> read(
      cholmod_read_triplet(file.get(), &common), release);
  require(read != nullptr, "does not fit the sizes that it declares: " + complaint);
  require(read->nnz == text.entries, "has more entries than it declares");
  require(read->nrow == read->ncol, "does not hold a square matrix");
  require(read->nnz >= read->nrow, "has too few entries to fill the diagonal");

  // A symmetric file gives each pair once, on either side of the diagonal.
  std::vector<Eigen::Triplet<double>> entries;
  for (std::size_t k = 0; k < read->nnz; ++k) {
    const int row = static_cast<const int*>(read->i)[k];
    const int column = static_cast<const int*>(read->j)[k];
    const double value = static_cast<const double*>(read->x)[k];
    require(std::abs(value) < 1e150, "has a number whose square no double can hold");
    entries.emplace_back(row, column, value);
    if (read->stype != 0 && row != column) entries.emplace_back(column, row, value);
  }
  Matrix a(static_cast<int>(read->nrow), static_cast<int>(read->ncol));
  a.setFromTriplets(entries.begin(), entries.end());
  require(a.nonZeros() == std::ssize(entries),
          "gives an entry twice, or on both sides of a symmetric matrix's diagonal");
  require((a - Matrix(a.transpose())).norm() <= 1e-12 * a.norm(),
          "does not hold a symmetric matrix");
  require(a.diagonal().minCoeff() > 0, "does not hold a positive diagonal");
  return a;
}
