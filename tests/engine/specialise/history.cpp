// What is assumed of a kernel's inputs, and the test that guards it.
#include "engine/specialise/history.hpp"

#include "tests/support/test.hpp"

using namespace kiln::detail;

namespace {

using Numbers = std::vector<std::uint64_t>;

History history_of(const std::vector<Numbers>& calls) {
  History history({{Input::What::slot, 0},
                   {Input::What::slot, 1},
                   {Input::What::slot, 2},
                   {Input::What::slot, 3, Kind::f32},
                   {Input::What::misalignment, 0}});
  for (const Numbers& values : calls) history.observe(values);
  return history;
}

}  // namespace

TEST_CASE("what never changed is a literal, and what changed together is one bounded argument") {
  History history = history_of({{7, 10, 10, 1, 0}, {7, 20, 20, 2, 1}});
  const auto [facts, guard] = history.assume(4, 1, false);
  CHECK((facts.slots[0].is_literal() && facts.slots[0].value == 7));
  CHECK(facts.slots[1].is == Fact::Is::below);
  CHECK(facts.slots[2].same_as == 1U);
  CHECK(facts.slots[3].is == Fact::Is::unknown);
  CHECK(facts.alignments[0] == Alignment::start);

  const std::uint64_t bound = facts.slots[1].value;
  CHECK(guard.admits(Numbers{7, bound - 1, bound - 1, UINT32_MAX, 0}));
  CHECK(!guard.admits(Numbers{7, bound, bound, 1, 0}));
  CHECK(!guard.admits(Numbers{7, UINT64_MAX, UINT64_MAX, 1, 0}));
  CHECK(!guard.admits(Numbers{8, 10, 10, 1, 0}));
  CHECK(!guard.admits(Numbers{7, 10, 20, 1, 0}));
  CHECK(!guard.admits(Numbers{7, 10, 10, 1, 2}));
}

TEST_CASE("an input that failed the test is not assumed so again") {
  History history = history_of({{7, 10, 10, 1, 0}, {7, 20, 20, 1, 0}});
  const std::uint64_t bound = history.assume(4, 1, false).facts.slots[1].value;
  history.observe(Numbers{8, bound, UINT64_MAX, 1, 0});
  history.observe(Numbers{7, 10, 10, 1, 0});
  const Facts facts = history.assume(4, 1, false).facts;
  CHECK(facts.slots[0].is == Fact::Is::below);
  CHECK(facts.slots[1].value == std::uint64_t{1} << 31);
  CHECK((facts.slots[2].is == Fact::Is::unknown && !facts.slots[2].same_as));
  CHECK(facts.slots[3].is_literal());
}

TEST_CASE("a later process resumes a pattern with its own values, and refuses a damaged one") {
  const History first = history_of({{7, 10, 10, 1, 0}, {7, 20, 20, 1, 0}});
  History later = first.resumed(first.pattern(), Numbers{9, 15, 15, 1, 0}).value();
  const Facts facts = later.assume(4, 1, false).facts;
  CHECK((facts.slots[0].is_literal() && facts.slots[0].value == 9));
  CHECK(facts.slots[2].same_as == 1U);
  CHECK(!first.resumed("5 1 1 0\n", Numbers(5)));
  CHECK(!first.resumed("4 3 1 0\n", Numbers(5)));
}
