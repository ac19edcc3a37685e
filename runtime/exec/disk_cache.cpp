// Reads, writes and evicts the files of the disk cache.
#include "runtime/exec/disk_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <random>

#include "core/system.hpp"

namespace kiln::detail {
namespace {

namespace fs = std::filesystem;

// An entry is <32 digits>.kiln, and <32 digits>.kiln.<6 characters> while it is written.
constexpr std::size_t key_digits = 32;
constexpr std::string_view extension = ".kiln";
constexpr std::size_t draft_digits = 6;
// Named like a draft, so that one which is left behind goes the same way.
constexpr std::string_view claim_suffix = ".locked";
// A process that was stopped during its build holds up others for no longer than this.
constexpr std::chrono::seconds claim_patience{30};
// A draft this old belongs to a process that died.
constexpr std::chrono::minutes draft_lifetime{10};

enum class FileRole { entry, draft, stranger };

// The folder may be one that the user keeps other files in, so the name must match exactly.
FileRole role_of(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != key_digits) return FileRole::stranger;
  name.remove_prefix(key_digits);
  if (name == extension) return FileRole::entry;
  const bool draft =
      name.starts_with(extension) && name.size() == extension.size() + 1 + draft_digits;
  return draft ? FileRole::draft : FileRole::stranger;
}

void make_private_folders(const fs::path& folder) {
  fs::path part;
  for (const fs::path& step : folder) {
    part /= step;
    os::make_private_folder(part);
  }
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uint64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

fs::path DiskCache::path_of(const Digest& key) const {
  return folder_ / key.hex().append(extension);
}

bool DiskCache::writable() const {
  if (folder_.empty()) return false;
  std::error_code error;
  if (!fs::is_directory(folder_, error)) make_private_folders(folder_);
  return fs::is_directory(folder_, error) && !os::check_writable(folder_);
}

std::optional<CacheEntry> DiskCache::load(const Digest& key) const {
  if (folder_.empty()) return std::nullopt;
  // An entry is code that will run, and a checksum does not tell who wrote it. Eviction goes by the
  // time that this sets.
  const std::optional<std::string> bytes = os::read_own_file(path_of(key), limit_bytes_);
  return bytes ? decode_entry(key, *bytes) : std::nullopt;
}

std::shared_ptr<FileLock> DiskCache::claim(const Digest& key) const {
  if (!writable()) return {};
  return std::make_shared<FileLock>(path_of(key).concat(claim_suffix), claim_patience);
}

void DiskCache::store(const Digest& key, const CacheEntry& entry) const {
  const std::string bytes = encode_entry(key, entry);
  if (bytes.size() > limit_bytes_ || !writable()) return;

  // There is no fsync: the checksum catches an entry that a power cut left incomplete.
  const fs::path target = path_of(key);
  const auto drawn = std::random_device()() % (1U << 4 * draft_digits);
  const fs::path draft = fs::path(target).concat(fmt::format(".{:0{}x}", drawn, draft_digits));
  os::File file = os::create_private_file(draft);
  if (!file) return;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
  const bool closed = std::fclose(file.release()) == 0;
  std::error_code error;
  if (written && closed) fs::rename(draft, target, error);
  if (!written || !closed || error) fs::remove(draft, error);
  evict();
}

void DiskCache::evict() const {
  struct Candidate {
    fs::file_time_type used;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<Candidate> files;
  const auto now = fs::file_time_type::clock::now();
  std::error_code error;
  for (fs::directory_iterator it(folder_, error), end; !error && it != end; it.increment(error)) {
    const FileRole role = role_of(os::text_of(it->path().filename()));
    if (role == FileRole::stranger) continue;
    std::error_code gone;
    const auto used = it->last_write_time(gone);
    const std::uint64_t bytes = it->file_size(gone);
    if (gone) continue;
    if (role == FileRole::draft && now - used > draft_lifetime) {
      fs::remove(it->path(), gone);
    } else {
      files.push_back({used, bytes, it->path()});
    }
  }

  std::sort(files.begin(), files.end(),
            [](const Candidate& a, const Candidate& b) { return a.used > b.used; });
  std::uint64_t total = 0;
  for (const Candidate& file : files) {
    total += file.bytes;
    if (total > limit_bytes_) fs::remove(file.path, error);
  }
}

}  // namespace kiln::detail
