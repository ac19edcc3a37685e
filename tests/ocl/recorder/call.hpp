// One call of an entry point with its types erased, and the stages that it passes through.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "runtime/ocl/api.hpp"
#include "tests/ocl/recorder.hpp"

namespace kiln::test {

/// Any argument or result: OpenCL passes only integers and pointers.
using Word = std::uint64_t;

template <class T>
T from_word(Word word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(static_cast<std::uintptr_t>(word));
  } else {
    return static_cast<T>(word);
  }
}

template <class T>
Word to_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<Word>(value);
  }
}

struct Call {
  std::string_view name;
  std::span<Word> args;
  bool returns_status;
  bool ends_in_status;  ///< Whether the last parameter receives the status.
  Word (*invoke)(void* function, std::span<const Word> args);

  template <class T>
  [[nodiscard]] T arg(std::size_t index) const {
    return from_word<T>(args[index]);
  }
  /// Calls the real driver.
  [[nodiscard]] Word forward() const;
  /// The result with which the call fails.
  [[nodiscard]] Word refuse(cl_int status) const;
  /// Answers a clGet...Info call.
  [[nodiscard]] Word answer(const void* value, std::size_t size) const;
  template <class T>
  [[nodiscard]] Word answer(const T& value) const {
    return answer(&value, sizeof value);
  }
};

/// What to hand out in place of the driver's own extension function.
Word intercept_extension(std::string_view name, Word real);
void* real_entry(const char* name);
#define KILN_REAL(name) reinterpret_cast<decltype(&::name)>(::kiln::test::real_entry(#name))

/// Counts the call, and fails it or passes it to `posed`.
Word record(const Call& call);
/// Answers as the posed driver would.
Word posed(const Call& call, const Pose& pose);
/// The part of that which stands in for OpenGL; empty for calls that it leaves alone.
std::optional<Word> posed_gl(const Call& call);

/// The same for a vendor's GPU.
std::optional<Word> posed_vendor(const Call& call, const Vendor& vendor);
/// What that GPU has in common with the simpler poses.
Pose pose_of(const Vendor& vendor);

Word answer_text(const Call& call, std::string_view text);
/// Passes on a call of clCreateProgramWithSource, with `prefix` before its text.
Word create_with_prefix(const Call& call, std::string prefix);
/// Makes any use of `double` fail to build.
std::string without_doubles();

void note_violation(const std::string& text);

}  // namespace kiln::test
