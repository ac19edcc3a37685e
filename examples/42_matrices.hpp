// Makes a sparse symmetric matrix, with Eigen.
#pragma once

#include <Eigen/SparseCore>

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
