// Reads and writes the file of measured choices.
#include "runtime/exec/tuning.hpp"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include <kiln/core/error.hpp>

#include "core/system.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail {
namespace {

constexpr int tuning_format = 1;
constexpr std::size_t max_choice = 1 << 30;
constexpr std::uintmax_t max_tuning_bytes = 1 << 16;

}  // namespace

std::filesystem::path tuning_path(const std::filesystem::path& cache_dir,
                                  const ocl::Device& device) {
  const Digest digest = digest_of(
      {device.platform().name(), device.name(), device.info(ocl::device_info::driver_version)});
  return cache_dir / "tuning" / (digest.hex() + ".json");
}

Tuning load_tuning(const std::filesystem::path& file) {
  Tuning tuning;
  std::error_code error;
  if (std::filesystem::file_size(file, error) > max_tuning_bytes) return tuning;
  auto saved = nlohmann::json::parse(std::ifstream(file), nullptr, false);
  if (!saved.is_object() || saved["format"] != tuning_format || !saved["choices"].is_object()) {
    return tuning;
  }
  for (const auto& choice : saved["choices"].items()) {
    const nlohmann::json& number = choice.value();
    // An editor may have saved 256 as 256.0.
    if (number.is_number() && number > 0 && number < max_choice &&
        number == number.get<std::size_t>()) {
      tuning[choice.key()] = number;
    }
  }
  return tuning;
}

void save_tuning(const std::filesystem::path& file, const Tuning& tuning,
                 const ocl::Device& device) {
  const nlohmann::json saved = {
      {"format", tuning_format}, {"device", device.name()}, {"choices", tuning}};
  const auto draft = std::filesystem::path(file).concat(fmt::format(".{}", os::process_id()));
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  std::ofstream out(draft);
  out << saved.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  out.close();
  if (out) std::filesystem::rename(draft, file, error);
  if (!out || error) {
    std::filesystem::remove(draft, error);
    throw UsageError(
        fmt::format("Cannot write {}. Set KILN_CACHE_DIR to a folder that you may write to.",
                    os::text_of(file)));
  }
}

}  // namespace kiln::detail
