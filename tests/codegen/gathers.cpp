// A GPU's loads of whole words of a record, and of conditions ahead of their branches.
#include "runtime/exec/program.hpp"
#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;

namespace {

struct Link {
  float weight;
  int next;
  std::int64_t tag;
  std::uint8_t kind;
  int spare;
  std::int64_t bonus;
};
KILN_STRUCT(Link, weight, next, tag, kind, spare, bonus);

}  // namespace

TEST_CASE("records at computed places load in wide words, if their buffer is aligned", "[races]") {
  const Executor e = executor(Form::gpu);
  std::vector<Link> links;
  std::vector<std::pair<int, float>> pairs;
  for (int k = 0; k < 21; ++k) {
    links.push_back({0.5F * k, k * 7 % 20, std::int64_t{k} << 34, std::uint8_t(k % 3), -k, 3 * k});
    pairs.emplace_back(k, 0.25F * k);
  }
  const auto walk = [](const auto& all, const auto& more) {
    return [&](auto start) {
      Value<int> at = start;
      Value<std::int64_t> total = 0;
      for (auto step : range(4)) {
        const auto link = all[at];
        if (link.kind == 1) total += link.bonus + link.spare;
        const auto pair = more[at];
        total += link.tag + cast<int>(2 * link.weight + pair.second * 4) * step + pair.first;
        at = link.next;
      }
      return total;
    };
  };
  const Buffer<Link> on_device(e, links);
  const Buffer<std::pair<int, float>> more(e, pairs);
  const Buffer<int> starts(e, views::iota(0, 20));
  set_specialising(e, detail::Specialise::always);
  for (const std::size_t first : {0, 1}) {
    std::vector<std::int64_t> found, wanted;
    const std::string source = source_of(
        [&] { found = transform(starts, walk(on_device, more.slice(first, 20))).to_vector(); });
    CHECK(occurrences(source, "const uint4*)(") == 2);
    CHECK(occurrences(source, "const uint2*)(") == 1 - first);
    for (int k = 0; k < 20; ++k)
      wanted.push_back(host_value(walk(table(links), table(std::span(pairs).subspan(first)))(k)));
    CHECK(found == wanted);
  }
  set_specialising(e, detail::Specialise::hot);
}

TEST_CASE("the loads of a series of conditions start together, but not past a break", "[races]") {
  const Executor e = executor(Form::gpu);
  const Buffer<int> flags(e, {1, 0, 1, 1, 0}), values(e, {10, 20, 30, 40, 50});
  const auto f = [&](auto i) {
    Value<int> total = 0;
    for (auto k : range(i, 9)) {
      when(flags[k % 5] != 0, [&] { total += values[k % 5]; });
      when(flags[(k + 1) % 5] != 0, [&] { total += values[0]; });
      if (k == 4) break;
      when(flags[k + 1] == 0, [&] { total += 1; });
    }
    return total;
  };
  std::vector<int> found;
  const std::string source = source_of([&] {
    found = transform(Buffer<int>(e, {0, 3, 4}), f).to_vector();
  });
  CHECK(found == std::vector{112, 51, 10});
  const std::size_t loop = source.find("for (int k0");
  const std::string ahead = source.substr(loop, source.find("if (", loop) - loop);
  CHECK(occurrences(ahead, "buf1[") == 1);
  CHECK(source.find("buf1[", source.find("break;")) != std::string::npos);
}
