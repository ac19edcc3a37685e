// The disk cache against what only POSIX has: modes, links, pipes and signals.
#include "tests/exec/entries.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

#ifdef _WIN32

TEST_CASE("the cache stands up to modes, links, pipes and signals") { SKIP("those are POSIX's"); }

#else

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace kiln::test {
namespace {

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

}  // namespace
}  // namespace kiln::test

#endif
