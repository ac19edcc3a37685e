// The choice of a device, the settings, and the ways to see what happens.
#include <algorithm>
#include <nlohmann/json.hpp>

#include <kiln/exec/profile.hpp>

#include "runtime/exec/settings.hpp"
#include "tests/exec/support.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

namespace kiln::test {
namespace {

std::string text_of_file(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

nlohmann::json slice_named(const std::filesystem::path& file, const std::string& name) {
  for (const auto& event : nlohmann::json::parse(text_of_file(file))) {
    if (event.at("name") == name) return event;
  }
  FAIL("no slice is named " << name << " in " << text_of_file(file));
  return {};
}

TEST_CASE("KILN_DEVICE takes a type, an index or part of a name") {
  const std::vector<ocl::Device> all = devices();
  const auto chosen = [](const std::string& value) {
    const Setting setting("KILN_DEVICE", value);
    return default_device();
  };
  CHECK(chosen("") == all.front());
  CHECK(chosen(std::to_string(all.size() - 1)) == all.back());
  CHECK(chosen(all.front().type() == ocl::DeviceType::gpu ? "GPU" : "cpu") == all.front());
  CHECK(chosen(all.front().name().substr(1)) == all.front());
  CHECK_ERROR(chosen("abacus"), UsageError, says("\"abacus\"") && says("0: " + all.front().name()));
  CHECK_ERROR(chosen(std::to_string(all.size())), UsageError, says("matches no device"));
  CHECK_ERROR(Executor(ocl::Device()), UsageError, says("needs a device"));
}

TEST_CASE("a bad setting is an error that gives the good values") {
  const TempFolder temp;
  const std::string below_a_file = temp.write("file", "") + "/x";
  const auto with = [](const char* name, const std::string& value) {
    const Setting setting(name, value);
    return fresh_executor();
  };
  CHECK(with("KILN_CHECK", "1").checked());
  CHECK(!with("KILN_CHECK", "0").checked());
  CHECK_ERROR(with("KILN_CHECK", "yes"), UsageError, says("\"yes\"") && says("0 or 1"));
  for (const char* size : {"0", "-1", "1G", "99999999999"}) {
    CHECK_ERROR(with("KILN_CACHE_MIB", size), UsageError, says("a whole number"));
  }
  CHECK_ERROR(with("KILN_TRACE", below_a_file), UsageError,
              says("KILN_TRACE") && says(below_a_file));
  CHECK_ERROR(with("KILN_DUMP", below_a_file), UsageError, says("KILN_DUMP") && says(below_a_file));
}

TEST_CASE("the cache is on by default, where the system keeps caches") {
  const Setting home("HOME", "/home/ada");
  const auto folder = [](const char* chosen, const char* xdg) {
    const Setting first("KILN_CACHE_DIR", chosen);
    const Setting second("XDG_CACHE_HOME", xdg);
    return detail::read_settings().cache_dir;
  };
#ifdef _WIN32
  const Setting local("LOCALAPPDATA", "C:/Users/ada/AppData/Local");
  CHECK(folder("", "/xdg") == "C:/Users/ada/AppData/Local/kiln");
#else
  CHECK(folder("", "") == "/home/ada/.cache/kiln");
  CHECK(folder("", "relative") == "/home/ada/.cache/kiln");
  CHECK(folder("", "/xdg") == "/xdg/kiln");
#endif
  CHECK(folder("mine", "/xdg") == std::filesystem::current_path() / "mine");
  CHECK(folder("off", "/xdg").empty());
}

TEST_CASE("KILN_DUMP saves each source, also one that does not build") {
  const TempFolder temp;
  const Setting setting("KILN_DUMP", temp.path() / "new folder");
  const std::string broken = "kernel void k() { missing = 1; }";
  CHECK_THROWS_AS(program_of(fresh_executor(), broken, "-DRADIUS=3"), BuildError);
  const auto file = std::filesystem::directory_iterator(temp.path() / "new folder")->path();
  CHECK(file.filename().string().starts_with("small-"));
  CHECK(text_of_file(file) == broken + "\n// Build options: -DRADIUS=3\n");
}

TEST_CASE("KILN_TRACE names builds, transfers and kernels after their call sites") {
  const TempFolder temp;
  const auto file = temp.path() / "a trace.json";
  const Setting setting("KILN_TRACE", file);
  const Executor executor = fresh_executor();
  const auto x = upload(executor, Words(1000), {"src/main.cpp", 3});
  add(*x, 1000, 1, {"src/main.cpp", 4});
  executor.finish();

  const auto build = slice_named(file, "build small.cl");
  const auto kernel = slice_named(file, "add main.cpp:4");
  CHECK(slice_named(file, "upload main.cpp:3")["args"]["bytes"] == 4000);
  CHECK(kernel["cat"] == "kernel");
  CHECK(kernel["args"]["file"] == "src/main.cpp");
  CHECK(kernel["dur"] > 0);
  CHECK(kernel["ts"] > build["ts"]);
  CHECK(kernel["tid"] != build["tid"]);

  for (int i = 0; i < 600; ++i) add(*x, 1, 1, {"\"odd\\\n\xff.cpp", i});
  executor.finish();
#ifdef _WIN32
  // A backslash ends a folder's name, and a name that is not UTF-8 is in the system's code page.
  CHECK(slice_named(file, "add \n\u00FF.cpp:599")["ts"] > kernel["ts"]);
#else
  CHECK(slice_named(file, "add \"odd\\\n\uFFFD.cpp:599")["ts"] > kernel["ts"]);
#endif
}

TEST_CASE("a profile adds up the work of its scope, in order", "[races]") {
  const auto x = upload(default_executor(), Words(1000));
  const Executor idle = fresh_executor();
  const TempFolder temp;
  std::FILE* const out = std::fopen(temp.text("out").c_str(), "w");
  add(*x, 1000, 1);
  {
    const Profile profile(out);
    const Profile other(idle, nullptr);
    for (int i = 0; i < 3; ++i) add(*x, 1000, 1, {"main.cpp", 7});
    CHECK(download(*x, 1000) == Words(1000, 4));

    std::vector<Profile::Row> rows = profile.rows();
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].seconds >= rows[1].seconds);
    if (rows[0].name != "add") std::swap(rows[0], rows[1]);
    CHECK(rows[0].site == "main.cpp:7");
    CHECK(rows[0].calls == 3);
    CHECK(rows[0].gigabytes_per_second() == Approx(24000 / rows[0].seconds / 1e9));
    CHECK(rows[1].name == "download");
    CHECK(other.rows().empty());
  }
  std::fclose(out);
  CHECK_THAT(text_of_file(temp.path() / "out"), says("GB/s") && says("add") && says("main.cpp:7"));
}

}  // namespace
}  // namespace kiln::test
