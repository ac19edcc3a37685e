// What the executor's tests share: one small program, and ways to move numbers.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/exec/device_traits.hpp"
#include "runtime/exec/program.hpp"
#include "tests/support/environment.hpp"

namespace kiln::test {

using Words = std::vector<std::uint32_t>;

inline constexpr const char* small_program = R"(
kernel void add(global uint* x, uint v) { x[get_global_id(0)] += v; }
)";

inline detail::CachedProgram program_of(const Executor& executor, const std::string& text,
                                        const std::string& options = "") {
  const std::string key = text + options;
  return detail::find_program(executor, std::as_bytes(std::span(key)), [&] {
    return detail::ProgramSource{"small.cl", text, options, true};
  });
}

/// Adds `value` to the first `count` words. PoCL compiles anew for each group size, so there is
/// one.
inline void add(detail::Storage& storage, std::size_t count, std::uint32_t value,
                detail::CallSite site = {}) {
  const Executor& executor = executor_of(storage);
  const detail::Argument arguments[] = {{&storage}, {nullptr, &value, sizeof value}};
  enqueue(executor, *program_of(executor, small_program).program,
          {"add", 1, {count, 1, 1}, {1, 1, 1}, site, 8 * count}, arguments);
}

inline detail::StorageHandle upload(const Executor& executor, const Words& words,
                                    detail::CallSite site = {}) {
  auto storage = detail::allocate(executor, 4 * words.size());
  write_bytes(*storage, 0, words.data(), 4 * words.size(), site);
  return storage;
}

inline Words download(detail::Storage& storage, std::size_t count, std::size_t first = 0) {
  Words words(count);
  read_bytes(storage, 4 * first, words.data(), 4 * count);
  return words;
}

inline Words plus(Words words, std::uint32_t value) {
  for (std::uint32_t& word : words) word += value;
  return words;
}

/// A new executor that stages its transfers as it would for a discrete GPU, or does not.
inline Executor fresh_executor(bool staged = false) {
  detail::DeviceTraits traits = detail::traits_of(default_executor());
  traits.host_memory = !staged;
  return detail::make_executor(default_executor().device(), traits);
}

/// Sets an environment variable for a scope. The default executor is made first, without it.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    default_executor();
    if (std::getenv(name) != nullptr) old_ = detail::os::environment(name);
    set_environment(name, value);
  }
  template <std::same_as<std::filesystem::path> Path>
  Setting(const char* name, const Path& value) : Setting(name, detail::os::text_of(value)) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { old_ ? set_environment(name_, *old_) : unset_environment(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace kiln::test
