// Includes and defines, as the driver's compiler ends up seeing them.
#include <fmt/core.h>

#include <kiln/kiln.hpp>

#include "kernels/module/includes.hpp"
#include "runtime/exec/program.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test.hpp"

using kiln::BuildError;
using kiln::Module;
using kiln::UsageError;
using kiln::test::TempFolder;

namespace {

const std::string answer_kernel = "kernel void answer(global int* out) { *out = ANSWER; }\n";

int answer_of(const Module& module) {
  kiln::Buffer<int> out(1);
  module.kernel("answer")(kiln::Grid{1}, out);
  return out.get(0);
}

}  // namespace

TEST_CASE("files as people save them build alike") {
  const TempFolder folder;
  // Windows has no quotes or question marks in its names.
  constexpr bool any_name = std::filesystem::path::preferred_separator == '/';
  const std::string near = any_name ? "my kérnels/a \"b\"" : "my kérnels/a 'ядро'";
  const std::string other = any_name ? "other ?\?" : "other 核";
  folder.write(near + "/forty.h", "\xEF\xBB\xBF#define FORTY \\\r\n  40 // café \\");
  folder.write(other + "/two.h", "// An old Mac.\r#define\u00A0TWO\u00A0(sizeof \"\u00A0\" - 1)\r");
  folder.write("my kérnels/a.h", "#define ANSWER (FORTY + TWO)");
  const auto path = folder.write(near + "/k.cl",
                                 "\xEF\xBB\xBF#include \"forty.h\"\r\n"
                                 "  # /* which? */ include <two.h> // that one\r\n"
                                 "#include \"..\\a.h\"\r\n" +
                                     answer_kernel);
  CHECK(answer_of(Module::from_file(path, {.include_dirs = {folder.text(other)}})) == 42);
}

TEST_CASE("editing an included file gives a new build, and the same text does not") {
  const TempFolder folder;
  const auto path = folder.write("k.cl", "#include \"a.h\"\n" + answer_kernel);
  folder.write("a.h", "#define ANSWER 1\n");
  const Module first = Module::from_file(path);
  folder.write("a.h", "#define ANSWER 2\n");
  CHECK(answer_of(first) == 1);
  CHECK(answer_of(Module::from_file(path)) == 2);

  const auto builds = kiln::default_executor().stats().builds;
  CHECK(answer_of(Module::from_file(path)) == 2);
  CHECK(kiln::default_executor().stats().builds == builds);
}

TEST_CASE("guards, conditions and comments mean what they do in C") {
  const TempFolder folder;
  folder.write("a.h", "#ifndef A\n#define A\n#include \"b.h\"\nenum { a = 1 };\n#endif\n");
  folder.write("b.h", "#if !defined(B)\n#define B\n#include \"a.h\"\nenum { b = 10 };\n#endif\n");
  folder.write("once.h", "#pragma once\nenum { once = 100 };\n");
  folder.write("term.h", "+ 1000\n");
  folder.write("again.h", "#ifndef AGAIN\n#define AGAIN\n+ 10000\n#endif\n");
  folder.write("muted.h", "#ifndef MUTED\n#define MUTED\n#include \"last.h\"\n#endif\n");
  folder.write("last.h", "#pragma once\nenum { last = 100000 };\n");
  const auto path = folder.write("k.cl", R"(
#ifdef __cplusplus
#include <cstdint>
#include "once.h"
#else
#include "a.h"
#endif
/*
#include "commented.h"
*/
constant char text[] = "/*";
#include "once.h"
#include "./once.h"
#include "b.h"
#include "muted.h"
#include LAST
enum { ANSWER = a + b + once + last
#include "term.h"
#include "term.h"
#include "again.h"
#include "again.h"
#undef AGAIN
#include "again.h"
};
)" + answer_kernel);
  CHECK(answer_of(Module::from_file(path, {.defines = {{"MUTED"}, {"LAST", "\"last.h\""}}})) ==
        122111);
}

TEST_CASE("an include's name may come from macros, and editing that file gives a new build",
          "[drivers]") {
  const TempFolder folder;
  const auto path = folder.write("k.cl",
                                 "#define TEXT(x) #x\n#define QUOTE(x) TEXT(x)\n"
                                 "#include QUOTE(DIR/x.h)\n" +
                                     answer_kernel);
  const std::string options = "-D DIR=inner -I" + folder.text("far");
  for (const int answer : {1, 2}) {
    folder.write("near/x.h", fmt::format("#define ANSWER {}\n", answer));
    folder.write("far/inner/x.h", fmt::format("#define ANSWER {}0\n", answer));
    CHECK(answer_of(Module::from_file(path, {.defines = {{"DIR", "near"}}})) == answer);
    CHECK(answer_of(Module::from_file(path, {.build_options = options})) == 10 * answer);
  }
  CHECK_ERROR(Module::from_file(path), BuildError, says("k.cl:3: error: cannot find 'DIR/x.h'"));
}

TEST_CASE("the macros of an include expand as in C") {
  const TempFolder folder;
  folder.write("a 1/b2.h", "found");
  const auto joined = [&](const std::string& text) {
    const std::string macros =
        "#define TEXT(x) #x\n#define QUOTE(x) TEXT(x)\n#define CAT(a, b) a ## b\n"
        "#define LAST(first, ...) __VA_ARGS__\n#define TWO 2\n#define JOIN(a, b) CAT(a, b)\n";
    return Module::from_source(macros + text, {.include_dirs = {folder.text()}}).source();
  };
  for (const char* text : {
           "#include TEXT(  a   /**/ 1/b2.h )",
           "#include QUOTE(a 1/JOIN(b, TWO).CAT(, h))",
           "#define NAME <a 1/b2.h>\n#include LAST((1, 2), NAME)",
           "#define a a\n#define CALL QUOTE\n#include CALL(a 1/b2.h)",
           "#define b2(x) no\n#define NONE()\n#include QUOTE(a 1/NONE()b2.h)",
           "#define a no\n#undef a\n#include QUOTE(a 1/b2.h)",
           ("#pragma push_macro(\"TWO\")\n#undef TWO\n#pragma pop_macro(\"TWO\")\n"
            "#include QUOTE(a 1/JOIN(b, TWO).h)"),
       }) {
    CHECK_THAT(joined(text), says("found"));
  }
  CHECK_ERROR(joined("#include QUOTE(CAT(b, TWO))"), BuildError, says("cannot find 'bTWO'"));
  CHECK_ERROR(joined("#include CAT(a)"), BuildError, says(":7:") && says("cannot be expanded"));
  CHECK_ERROR(joined("#define D(x) x x x x\n#include D(D(D(D(D(D(D(D(D(D(D(D(D(D(1))))))))))))))"),
              BuildError, says("cannot be expanded"));
}

TEST_CASE("the driver's conditions choose among the files that macros may name", "[drivers]") {
  const TempFolder folder;
  folder.write("quote.h",
               "#ifndef Q\n#define Q\n#define TEXT(x) #x\n#define QUOTE(x) TEXT(x)\n#endif\n");
  folder.write("old/x.h", "enum { x = 1 };\n");
  folder.write("new/x.h", "enum { x = 2 };\n");
  folder.write("first/y.h", "#include_next <y.h>\nenum { y = 10 + next_y };\n");
  folder.write("second/y.h", "enum { next_y = 20 };\n");
  folder.write("z.h", "enum { z = 100 };\n");
  const auto path = folder.write("k.cl", R"(#include "quote.h"
#if __OPENCL_VERSION__ < 100
#define DIR old
#elif !defined(LOST)
#define DIR new
#else
#define DIR lost
#endif
#include QUOTE(DIR/x.h)
#include <y.h>
#if __has_include("z.h") && !__has_include(QUOTE(DIR/z.h))
#import "z.h"
#import "z.h"
#endif
enum { ANSWER = x + y + z + 1000 * __LINE__ };
)" + answer_kernel);
  kiln::ModuleOptions options = {.include_dirs = {folder.text("first"), folder.text("second")}};
  CHECK(answer_of(Module::from_file(path, options)) == 15132);
  options.defines = {{"LOST"}};
  CHECK_ERROR(Module::from_file(path, options).build(), BuildError,
              says("k.cl:9:") && says("cannot find 'lost/x.h'"));
}

TEST_CASE("a build error names the user's file and line") {
  const TempFolder folder;
  folder.write("long.h", std::string(50, '\n'));
  folder.write("bad.h", "\n\nint f(void) { return in_header; }\n");
  const auto path = folder.write("k.cl",
                                 "#if 0\n#include \"long.h\"\n#endif\n"
                                 "int g(void) { return after_skipped; }\n"
                                 "#include \"bad.h\"\n"
                                 "int h(void) { return after_header; }\n");
  CHECK_ERROR(Module::from_file(path, {.defines = {{"A"}, {"B"}}}).build(), BuildError,
              says("k.cl:4:") && says("bad.h:3:") && says("k.cl:6:"));
  CHECK_ERROR(Module::from_source("\n#if 1\n#include \"absent.h\"\n#endif\n").build(), BuildError,
              says("<source>:3:") && says("cannot find 'absent.h'"));
}

TEST_CASE("a file that cannot be used is refused with the cause") {
  const TempFolder folder;
  const auto refusal = [&](const std::string& text) {
    return Module::from_file(folder.write("k.cl", text));
  };
  CHECK_ERROR(Module::from_file(folder.text("absent.cl")), UsageError,
              says("absent.cl") && says("No such file"));
  CHECK_ERROR(Module::from_file(folder.text()), UsageError, says("directory"));
  CHECK_ERROR(refusal(std::string("\xFF\xFEk\0e\0", 6)), BuildError, says("UTF-16"));
  CHECK_ERROR(refusal("\n#include \"absent.h\"\n"), BuildError,
              says("k.cl:2: error: cannot find 'absent.h'") && says("include_dirs"));
  CHECK_ERROR(refusal("#include NAME\n"), BuildError, says("k.cl:1:") && says("quotes"));
  CHECK_ERROR(refusal("\n\n/* open\n\n"), BuildError, says("k.cl:3:") && says("never ends"));
  CHECK_ERROR(refusal("\n#if A\n"), BuildError, says("k.cl:2: error: #if without #endif"));
  CHECK_ERROR(refusal("#else\n"), BuildError, says("k.cl:1: error: #else without #if"));
}

TEST_CASE("sources past a limit are refused") {
  const TempFolder folder;
  const auto header = [](std::size_t i) { return fmt::format("{}.h", i); };
  const auto chain = [&](std::size_t length, const char* pattern) {
    folder.write(header(length), std::string(10000, ' '));
    for (std::size_t i = 0; i < length; ++i) {
      folder.write(header(i), fmt::format(fmt::runtime(pattern), header(i + 1), i));
    }
    return Module::from_file(folder.text(header(0)));
  };
  CHECK_NOTHROW(chain(kiln::detail::max_include_depth, "#include \"{0}\"\n"));
  CHECK_ERROR(chain(kiln::detail::max_include_depth + 1, "#include \"{0}\"\n"), BuildError,
              says("deeper than the limit of 64"));
  CHECK_ERROR(chain(40, "#include \"{0}\"\n#include \"{0}\"\n"), UsageError,
              says("larger than the limit"));
  const Module guarded =
      chain(40, "#ifndef G{1}\n#define G{1}\n#include \"{0}\"\n#include \"{0}\"\n#endif\n");
  CHECK(guarded.source().size() < 40000);

  folder.write("b.h", "#include \"a.h\"\n");
  CHECK_ERROR(Module::from_file(folder.write("a.h", "#include \"b.h\"\n")), BuildError,
              says("b.h:1: error: include cycle") && says("a.h"));

  const auto huge = folder.write("huge.cl", "");
  std::filesystem::resize_file(huge, kiln::detail::max_source_bytes + 1);
  CHECK_ERROR(Module::from_file(huge), UsageError, says("the limit is 16777216"));
}

TEST_CASE("defines stay text") {
  const Module module = Module::from_source(
      answer_kernel, {.defines = {{"N", -3},
                                  {"SQUARE(x)", "((x) * (x))"},
                                  {"TEXT", R"("-D a=b /* \" $HOME")"},
                                  {"ANSWER", "SQUARE(N) + 100 * sizeof TEXT"}}});
  CHECK(answer_of(module) == 9 + 100 * 18);

  const auto with = [](const kiln::Define& define) {
    return Module::from_source("", {.defines = {define}});
  };
  for (const char* name : {"", "1A", "A B", "A=1", "A\n#error"}) {
    CHECK_ERROR(with({name}), UsageError, says("not a macro's name"));
  }
  for (const char* value : {"1\n#error", "1\r2", "1 \\", "1 \\ ", "/* 1", "1\n", "?\?/"}) {
    CHECK_ERROR(with({"A", value}), UsageError, says("must be one line"));
  }
}

TEST_CASE("build options reach the compiler and the cache key") {
  CHECK(answer_of(Module::from_source(answer_kernel, {.build_options = "-DANSWER=5"})) == 5);
  CHECK(answer_of(Module::from_source(answer_kernel, {.build_options = "-DANSWER=6"})) == 6);
}
