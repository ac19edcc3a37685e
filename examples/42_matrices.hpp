// Makes or reads a sparse symmetric matrix, with Eigen.
#pragma once

#include <Eigen/SparseCore>
#include <unsupported/Eigen/SparseExtra>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// The five-point Laplacian on a square grid, negated.
inline Matrix poisson(int side) {
  Matrix a(side * side, side * side);
  a.reserve(Eigen::VectorXi::Constant(a.rows(), 5));
  for (int i = 0; i < a.rows(); ++i) {
    a.insert(i, i) = 4;
    for (const int j : {i % side != 0 ? i - 1 : -1, i - side}) {
      if (j < 0) continue;
      a.insert(i, j) = -1;
      a.insert(j, i) = -1;
    }
  }
  a.makeCompressed();
  return a;
}

/// Eigen reads on past faults in a file, so the header and the outcome are checked here.
inline Matrix read_matrix(const std::string& path) {
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw std::runtime_error(path + " " + fault);
  };
  std::ifstream file(path);
  std::string banner, line;
  require(static_cast<bool>(std::getline(file, banner)), "cannot be read");
  std::ranges::transform(banner, banner.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto says = [&](const char* word) { return banner.find(word) != std::string::npos; };
  require(says("%%matrixmarket") && says("coordinate") && (says("real") || says("integer")),
          "is not a Matrix Market file of real numbers in coordinate form");

  long rows = 0, columns = 0, entries = 0;
  while (std::getline(file, line) && !(std::istringstream(line) >> rows >> columns >> entries)) {
  }
  require(rows > 0 && rows == columns, "does not hold a square matrix");
  require(entries >= rows && entries < (1 << 30) &&
              std::count(std::istreambuf_iterator<char>(file), {}, '\n') + 1 >= entries,
          "has too few entries, or too many for 32-bit indices");

  Matrix a;
  require(Eigen::loadMarket(a, path) && a.nonZeros() == entries,
          "has entries that are missing, repeated or outside the matrix");
  if (says(" symmetric")) a += Matrix(Matrix(a.triangularView<Eigen::StrictlyLower>()).transpose());
  require((a - Matrix(a.transpose())).norm() <= 1e-12 * a.norm() && a.diagonal().minCoeff() > 0,
          "does not hold a symmetric matrix with a positive diagonal");
  a.makeCompressed();
  return a;
}
