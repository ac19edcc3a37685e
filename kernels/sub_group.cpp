// What the items of a sub-group do together, on the warp primitives.
#include <kiln/kernels/item.hpp>

#include <fmt/core.h>

#include <kiln/dsl/control.hpp>

#include "dsl/literals.hpp"
#include "dsl/recording.hpp"
#include "engine/primitives/primitives.hpp"
#include "ranges/hooks.hpp"

namespace kiln::detail {
namespace {

static_assert(sub_group_items == full_warp);

std::shared_ptr<const External> word_function(const std::string& name, std::size_t parameters) {
  static const std::string source = fmt::format(
      "{}\n"
      "KILN_INLINE uint kiln_item_shuffle(local uint* scratch, uint word, uint lane) {{\n"
      "  return kiln_shuffle_word(word, min(lane, kiln_warp_lanes() - 1), scratch);\n}}\n\n"
      "KILN_INLINE uint kiln_item_ballot(local uint* scratch, uint holds) {{\n"
      "  return kiln_ballot(holds != 0, scratch);\n}}\n",
      standalone_collectives_text({"uint", "a | b", "_word"}));
  const Type* const word = &scalar_type(Kind::u32);
  return std::make_shared<const External>(
      External{name, source, "", std::vector(parameters, word), word, "sub-groups"});
}

// Where warps are emulated, these functions hold barriers.
Term call_together(const std::shared_ptr<const External>& function,
                   std::initializer_list<Term> words) {
  Recording& r = recording_for("A sub-group");
  require_whole_group(r);
  const ResourceId scratch = use_resource(
      {.space = Resource::Space::local, .type = function->result, .count = Resource::per_item});
  r.resources[scratch.number].written = true;
  Term result;
  call_external(function, {&scratch, 1}, words, {&result, 1});
  return result;
}

Term shuffle_word(const Term& word, const Term& lane) {
  static const auto function = word_function("kiln_item_shuffle", 2);
  return call_together(function, {convert(word, Kind::u32), lane});
}

Term shuffle_scalar(const Term& x, const Term& lane) {
  if (x.kind == Kind::boolean) return convert(shuffle_word(x, lane), x.kind);
  const Kind kind = unsigned_like(x.kind);
  const Term bits = reinterpret(Op::bit_cast, x, kind);
  Term moved = shuffle_word(bits, lane);
  if (kind == Kind::u64) {
    constexpr Term half = literal_of(Kind::u64, 32);
    const Term high = shuffle_word(operate(Op::shift_right, kind, {bits, half}), lane);
    moved = operate(Op::bit_or, kind, {moved, operate(Op::shift_left, kind, {high, half})});
  }
  return reinterpret(Op::bit_cast, convert(moved, kind), x.kind);
}

}  // namespace

SubGroupPlace::SubGroupPlace() {
  const GroupPlace place;
  lane = place.rank & constant(sub_group_items - 1);
  size = kiln::min(place.size - (place.rank - lane), constant(sub_group_items));
}

void shuffle_sub_group(std::span<Term> value, const Term& lane) {
  const Term from = convert(lane, Kind::u32);
  for (Term& scalar : value) scalar = shuffle_scalar(scalar, from);
}

Term ballot_sub_group(const Term& condition) {
  static const auto function = word_function("kiln_item_ballot", 1);
  return call_together(function, {convert(convert(condition, Kind::boolean), Kind::u32)});
}

// Each step combines totals that lie twice as far apart.
void scan_sub_group(std::span<Term> value, const AnyFunction& op) {
  const SubGroupPlace place;
  for (int distance = 1; distance < sub_group_items; distance *= 2) {
    const LeafList own(value);
    LeafList left(value);
    shuffle_sub_group(left, term(place.lane - constant(distance)));
    run_function(value, [&] {
      if (place.lane >= constant(distance)) {
        copy_terms(result_of(op, left, own), value);
      } else {
        copy_terms(own, value);
      }
    });
  }
}

}  // namespace kiln::detail
