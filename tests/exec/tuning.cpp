// The file in which kiln-tune keeps its choices.
#include "tests/exec/support.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

using namespace kiln::detail;

TEST_CASE("a new executor takes the stored choices, and shrugs off bad ones") {
  const kiln::test::TempFolder folder;
  const kiln::test::Setting cache("KILN_CACHE_DIR", folder.path() / "é cache");
  const kiln::ocl::Device device = kiln::default_device();
  const auto file = tuning_path(folder.path() / "é cache", device);
  const auto group = [&] {
    const Tuning tuning = traits_of(kiln::Executor(device)).tuning;
    return tuning.contains("reduce_group") ? tuning.at("reduce_group") : 1;
  };
  CHECK(group() == 1);

  const Tuning tuning = {{"reduce_group", 128}};
  save_tuning(file, tuning, device);
  CHECK(group() == 128);
  folder.write(kiln::detail::os::text_of(file),
               "\xEF\xBB\xBF{\"format\": 1,\r\n\"choices\": {\"reduce_group\": 256, \"new\": 2}}");
  CHECK(group() == 256);

  for (const char* text : {"", "[1]", R"({"format": 1, "choices": {"reduce_gr)",
                           R"({"format": 1, "choices": {"reduce_group": -256}})",
                           R"({"format": 1, "choices": {"reduce_group": "256"}})",
                           R"({"format": 2, "choices": {"reduce_group": 256}})"}) {
    folder.write(kiln::detail::os::text_of(file), text);
    CHECK(group() == 1);
  }
  CHECK_ERROR(save_tuning(file / "below a file", tuning, device), kiln::UsageError,
              says("KILN_CACHE_DIR"));
}
