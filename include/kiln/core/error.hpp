// The exceptions that Kiln throws.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace kiln {

/// The base of every exception that Kiln throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's mistake. The message gives the cure.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A failed OpenCL call. The message names the call, the status and, if there is one, the kernel.
class ClError : public Error {
 public:
  ClError(const std::string& message, std::string call, int status)
      : Error(message), call_(std::move(call)), status_(status) {}

  /// The entry point that failed, such as "clCreateBuffer".
  [[nodiscard]] const std::string& call() const noexcept { return call_; }
  /// The status that it returned.
  [[nodiscard]] int status() const noexcept { return status_; }

 private:
  std::string call_;
  int status_;
};

/// A program that the driver's compiler refused. The message holds the log.
class BuildError : public Error {
 public:
  BuildError(const std::string& message, std::string log) : Error(message), log_(std::move(log)) {}

  /// The compiler's log alone.
  [[nodiscard]] const std::string& log() const noexcept { return log_; }

 private:
  std::string log_;
};

/// A feature that the device lacks. The message says what it needs and what the device has.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// Memory that the device could not give. The message holds the sizes.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

}  // namespace kiln
