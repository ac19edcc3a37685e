// What the sources that kiln_embed_cl generates are made of.
#pragma once

#include <string_view>

namespace kiln::detail {

/// Offers a file to `Module::from_embedded` while it lives. Both texts must outlive it.
class EmbeddedFile {
 public:
  EmbeddedFile(std::string_view name, std::string_view bytes);
  EmbeddedFile(const EmbeddedFile&) = delete;
  EmbeddedFile& operator=(const EmbeddedFile&) = delete;
  ~EmbeddedFile();

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view name_;
  std::string_view bytes_;
};

}  // namespace kiln::detail
