// The OpenCL C definitions of element types, with the host's layout.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include <kiln/core/type.hpp>

namespace kiln::detail {

/// Collects the types that one program uses. Structs are named by their tags, which cannot clash
/// with a skeleton's typedefs.
class TypeTable {
 public:
  /// The name of `type` in memory. A struct is defined when it is first named.
  std::string name(const Type& type);

  /// Promises that no hand-written source lists the members of a struct, so that more may be added.
  void keep_private() { positional_ = false; }

  /// Each definition is guarded, so that sources which both hold it can be joined.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

  /// `typedef struct Body Body;` for each struct, for hand-written sources.
  [[nodiscard]] const std::string& typedefs() const { return typedefs_; }

  /// Whether a type that was named holds a double.
  [[nodiscard]] bool has_double() const { return has_double_; }

 private:
  std::string members(const Type& type);

  std::unordered_map<std::uint64_t, std::string> tags_;
  std::unordered_map<std::string, int> uses_of_name_;
  std::string definitions_;
  std::string typedefs_;
  bool has_double_ = false;
  bool positional_ = true;
};

}  // namespace kiln::detail
