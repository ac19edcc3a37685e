// Edits a driver's PTX.
#include "runtime/exec/wider_target.hpp"

#include <boost/algorithm/string/erase.hpp>

#include <kiln/core/error.hpp>

namespace kiln::detail {
namespace {

constexpr std::string_view hidden_mark = "//kiln-wider-target ";
constexpr std::string_view plain_target = ".target sm_90";

}  // namespace

bool needs_wider_target(std::string_view source) {
  return source.find(hidden_mark) != std::string_view::npos;
}

std::string for_wider_target(std::string ptx) {
  const std::size_t target = ptx.find(plain_target);
  if (target == std::string::npos || !needs_wider_target(ptx))
    throw UnsupportedError("This driver's binaries are not PTX text for the target sm_90.");
  if (const std::size_t end = target + plain_target.size(); ptx[end] != 'a') ptx.insert(end, "a");
  boost::algorithm::erase_all(ptx, hidden_mark);
  return ptx;
}

}  // namespace kiln::detail
