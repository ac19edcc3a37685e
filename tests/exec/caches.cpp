// The program caches, in memory and on disk.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "runtime/exec/built_program.hpp"
#include "runtime/exec/disk_cache.hpp"
#include "runtime/exec/program_cache.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using detail::CacheEntry;
using detail::digest_of;
using detail::DiskCache;

constexpr std::uint64_t roomy = 1 << 20;

CacheEntry sample_entry(std::size_t bytes = 1000) {
  std::string binary(bytes, '\n');
  for (std::size_t i = 1; i < bytes; ++i) binary[i] = static_cast<char>(i * 7);
  return {binary,
          {{"k", true, {{"größe", "float*", 0x119B, 0x11A3, 1}}}, {"bare", false, {{}, {}}}}};
}

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

void make_older(const fs::path& file, std::chrono::minutes age) {
  fs::last_write_time(file, fs::file_time_type::clock::now() - age);
}

// Runs the small program on a new executor, which shares only the disk with earlier ones.
Executor::Stats run_afresh() {
  const Executor executor = fresh_executor();
  const auto x = upload(executor, {1, 2});
  add(*x, 2, 5);
  CHECK(download(*x, 2) == Words{6, 7});
  return executor.stats();
}

TEST_CASE("a hit prints nothing, and keys with one text share a build") {
  const Executor executor = fresh_executor();
  int prints = 0;
  const auto find = [&](char key, const char* options) {
    return detail::find_program(executor, std::as_bytes(std::span(&key, 1)), [&] {
      return detail::ProgramSource{"small", small_program, options, false,
                                   std::make_shared<int>(++prints)};
    });
  };
  const auto a = find('a', "");
  const auto b = find('b', "");
  CHECK(find('a', "").notes == a.notes);
  CHECK(prints == 2);
  CHECK(a.program == b.program);
  CHECK(a.notes != b.notes);
  CHECK(executor.stats().builds == 1);
  CHECK(find('c', "-DOTHER").program != a.program);
}

TEST_CASE("the memory cache forgets the least recently used keys") {
  const auto put = [](detail::ProgramCache& cache, const std::string& key, std::size_t bytes) {
    const auto program = cache.program_for({"", key + std::string(bytes, ' '), ""});
    cache.insert(key, {program, nullptr});
    return std::weak_ptr(program);
  };
  detail::ProgramCache cache(3, 1000);
  put(cache, "a", 10);
  const auto b = put(cache, "b", 10);
  put(cache, "c", 10);
  CHECK(cache.find("a").program);
  put(cache, "d", 10);
  CHECK(!cache.find("b").program);
  CHECK(b.expired());
  CHECK(cache.find("a").program);

  put(cache, "large", 970);
  CHECK(cache.find("a").program);
  CHECK(!cache.find("c").program);
  CHECK(!cache.find("d").program);
}

TEST_CASE("bad programs are refused, and are not remembered") {
  const Executor& executor = default_executor();
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_ERROR(program_of(executor, "kernel void k() { missing = 1; }"), BuildError,
                says("small.cl") && says("missing"));
  }
  CHECK_ERROR(program_of(executor, std::string(detail::max_source_bytes + 1, ' ')), UsageError,
              says("16777217 bytes") && says("limit is 16777216"));
  CHECK_ERROR(max_group_size(*program_of(executor, small_program).program, "sub"), UsageError,
              says("\"sub\"") && says("It has: add"));
}

TEST_CASE("an entry decodes only if it is whole and made for its key") {
  const auto key = digest_of({"key"});
  const std::string bytes = encode_entry(key, sample_entry());
  CHECK(decode_entry(key, bytes) == sample_entry());
  CHECK(!decode_entry(digest_of({"k", "ey"}), bytes));

  std::size_t accepted = 0;
  std::mt19937 random(1);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (1 + random() % 255));
    accepted += decode_entry(key, changed).has_value();
    accepted += decode_entry(key, bytes.substr(0, i)).has_value();
  }
  CHECK(accepted == 0);
}

TEST_CASE("entries are private, and those that others could have written are not loaded") {
  const TempFolder temp;
  const fs::path folder = temp.path() / "a cache" / "für kiln";
  const DiskCache cache(folder, roomy);
  const auto key = digest_of({"key"});
  cache.store(key, sample_entry());
  REQUIRE(cache.load(key) == sample_entry());
  const fs::path file = files_in(folder).at(0);
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  SECTION("writable by others") {
    fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
  }
  SECTION("owned by another user") {
    if (chown(file.c_str(), geteuid() + 1, getegid()) != 0) SKIP("only root can give a file away");
  }
  SECTION("a link") {
    fs::rename(file, folder / "elsewhere");
    fs::create_symlink(folder / "elsewhere", file);
  }
  SECTION("a pipe") {
    fs::remove(file);
    REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
  }
  CHECK(!cache.load(key));
  cache.store(key, sample_entry());
  CHECK(cache.load(key) == sample_entry());
}

TEST_CASE("the disk cache keeps to its limit, and removes only its own files") {
  const TempFolder temp;
  const fs::path notes = temp.write("notes.kiln", std::string(10000, 'x'));
  const DiskCache cache(temp.path(), 35000);
  for (const char* name : {"a", "b", "c"}) cache.store(digest_of({name}), sample_entry(10000));
  for (const fs::path& file : files_in(temp.path())) make_older(file, std::chrono::minutes(60));
  CHECK(cache.load(digest_of({"a"})));
  CHECK(cache.load(digest_of({"c"})));

  cache.store(digest_of({"d"}), sample_entry(10000));
  cache.store(digest_of({"too large"}), sample_entry(35000));
  for (const char* name : {"a", "c", "d"}) CHECK(cache.load(digest_of({name})));
  CHECK(files_in(temp.path()).size() == 4);
  CHECK(fs::exists(notes));
}

TEST_CASE("a process that is killed while it writes leaves nothing that harms the next") {
  const TempFolder temp;
  const DiskCache cache(temp.path(), roomy);
  const auto key = digest_of({"key"});
  const CacheEntry large = sample_entry(100000);
  const bool replacing = GENERATE(false, true);
  if (replacing) cache.store(key, sample_entry());

  const pid_t child = fork();
  if (child == 0) {
    // The write that passes this size raises a signal, which becomes a kill.
    const rlimit limit{50000, 50000};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    cache.store(key, large);
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
  REQUIRE(files_in(temp.path()).size() == (replacing ? 2 : 1));

  CHECK(cache.load(key) == (replacing ? std::optional(sample_entry()) : std::nullopt));
  for (const fs::path& file : files_in(temp.path())) make_older(file, std::chrono::minutes(11));
  cache.store(key, large);
  CHECK(cache.load(key) == large);
  CHECK(files_in(temp.path()).size() == 1);
}

TEST_CASE("a process that is killed or stopped while it builds does not keep the next waiting") {
  const TempFolder temp;
  const fs::path file = temp.path() / "lock";
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  const pid_t child = fork();
  if (child == 0) {
    const detail::FileLock held(file, {});
    std::raise(signal);
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, WUNTRACED) == child);
  CHECK(fs::exists(file));
  {
    // A dead holder needs no patience: waiting it out would pass the test's time limit.
    const detail::FileLock next(file, std::chrono::milliseconds(signal == SIGKILL ? 1 << 30 : 20));
  }
  CHECK(!fs::exists(file));
  if (signal == SIGSTOP) {
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
  }
}

TEST_CASE("a program comes back from disk with its signatures, unless its entry is damaged") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.path());
  CHECK(run_afresh().builds == 1);
  const Executor::Stats second = run_afresh();
  CHECK(second.builds == 0);
  CHECK(second.disk_hits == 1);

  const Executor executor = fresh_executor();
  const auto loaded = signatures(*program_of(executor, small_program).program);
  CHECK(loaded == signatures(*program_of(default_executor(), small_program).program));
  CHECK(loaded.at(0).parameters.at(0).type_name == "uint*");

  const fs::path file = files_in(temp.path()).at(0);
  fs::resize_file(file, fs::file_size(file) / 2);
  CHECK(run_afresh().builds == 1);
  CHECK(run_afresh().builds == 0);

  program_of(executor, small_program, "-DOTHER");
  CHECK(executor.stats().builds == 1);
}

TEST_CASE("a binary is saved while its kernel keeps running, and another executor loads it") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.path());
  const std::string attribute = GENERATE("", "__attribute__((reqd_work_group_size(1, 1, 1)))");
  const std::string source = attribute + small_program;
  const Executor first = fresh_executor();
  const auto x = upload(first, Words(4096));
  const std::uint32_t one = 1;
  const detail::Argument arguments[] = {{x.get()}, {nullptr, &one, sizeof one}};
  const detail::CachedProgram built = program_of(first, source);
  const auto saved = [&] {
    return std::ranges::any_of(files_in(temp.path()),
                               [](const fs::path& f) { return f.extension() == ".kiln"; });
  };
  std::uint32_t launches = 0;
  do {
    enqueue(first, *built.program, {"add", 1, {4096, 1, 1}, {1, 1, 1}}, arguments);
    REQUIRE(download(*x, 1) == Words{++launches});
  } while (!saved());

  const Executor second = fresh_executor();
  program_of(first, source, "-DAGAIN");
  program_of(second, source, "-DAGAIN");
  CHECK(second.stats().disk_hits == 1);
}

TEST_CASE("a cache that cannot be written does not fail a run") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.write("a file", "") / "cache");
  CHECK(run_afresh().builds == 1);
}

}  // namespace
}  // namespace kiln::test
