// A libFuzzer target for the include parser. Its input is a root source and the headers "a", "b",
// and so on, separated by the byte 1.
#include <cstdint>
#include <cstdlib>
#include <map>

#include <kiln/core/error.hpp>

#include "kernels/module/includes.hpp"
#include "kernels/module/source_file.hpp"

namespace {

struct FilesInMemory : kiln::detail::SourceFiles {
  [[nodiscard]] std::optional<std::string> identify(const std::string& path) const override {
    return files.contains(path) ? std::optional(path) : std::nullopt;
  }
  [[nodiscard]] std::string read(const std::string& path) const override { return files.at(path); }

  std::map<std::string, std::string> files;
};

// Whatever is accepted must come out as one sound file that leaves the driver nothing to include.
void check_joined(const std::string& text) {
  const kiln::detail::SourceFile joined("joined", text);
  if (!joined.problem.empty()) std::abort();
  for (const auto& piece : joined.pieces) {
    if (is_include(piece)) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FilesInMemory memory;
  std::string* text = &memory.files["root"];
  char name = 'a';
  for (std::size_t i = 0; i < size; ++i) {
    if (data[i] == 1 && name <= 'f') {
      text = &memory.files[{name++}];
    } else {
      *text += static_cast<char>(data[i]);
    }
  }
  kiln::detail::RootSource root = {"root", memory.files["root"], {}, {"."}};
  if (memory.files.contains("b")) root.defines = {{"B", memory.files["b"]}};
  try {
    check_joined(kiln::detail::join_includes(root, memory).text);
  } catch (const kiln::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
