// The program caches, in memory and on disk.

#include <random>

#include "runtime/exec/built_program.hpp"
#include "runtime/exec/disk_cache.hpp"
#include "runtime/exec/program_cache.hpp"
#include "tests/exec/entries.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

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

TEST_CASE("a cache works in a folder whose name is not ASCII") {
  const TempFolder temp;
  const Setting setting("KILN_CACHE_DIR", temp.text("a cache/für ядро 核"));
  CHECK(run_afresh().builds == 1);
  CHECK(run_afresh().disk_hits == 1);
  CHECK(files_in(temp.path() / u8"a cache" / u8"für ядро 核").size() == 1);
}

TEST_CASE("a lock has one holder at a time, and leaves no file") {
  const TempFolder temp;
  const fs::path file = temp.path() / "lock";
  auto first = detail::os::try_lock(file);
  REQUIRE((first && *first));
  CHECK(!detail::os::try_lock(file));
  first.reset();
  CHECK(!fs::exists(file));
  CHECK(detail::os::try_lock(file));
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
  const Setting setting("KILN_CACHE_DIR", temp.write("a file", "") + "/cache");
  CHECK(run_afresh().builds == 1);
}

}  // namespace
}  // namespace kiln::test
