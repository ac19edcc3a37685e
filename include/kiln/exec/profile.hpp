// Time and bandwidth of the kernels and transfers in a scope.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <kiln/exec/executor.hpp>

namespace kiln {

namespace detail {
class Tally;
}

/// Measures the work that any thread queues during its life, and prints a table when it ends.
class Profile {
 public:
  /// All calls of one kernel, or one kind of transfer, from one place.
  struct Row {
    std::string name;
    std::string site;  ///< Such as "main.cpp:12"; empty if unknown.
    std::size_t calls = 0;
    double seconds = 0;
    std::size_t bytes = 0;  ///< Read and written; zero if unknown.

    /// Zero if the bytes are unknown.
    [[nodiscard]] double gigabytes_per_second() const;
  };

  /// Watches every executor. With a null `out`, nothing is printed.
  explicit Profile(std::FILE* out = stderr);
  /// Watches one executor.
  explicit Profile(const Executor& executor, std::FILE* out = stderr);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile();

  /// Waits for the work so far. The row with the most time comes first.
  [[nodiscard]] std::vector<Row> rows() const;
  /// The rows as the table that is printed.
  [[nodiscard]] std::string report() const;

 private:
  std::shared_ptr<detail::Tally> tally_;
  std::FILE* out_;
};

}  // namespace kiln
