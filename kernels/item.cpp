// The place of a work-item in its group, and the folds of a group.
#include <kiln/kernels/item.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <kiln/dsl/control.hpp>

#include "codegen/program.hpp"
#include "core/thread_owned.hpp"
#include "engine/primitives/primitives.hpp"
#include "ranges/hooks.hpp"
#include "runtime/exec/digest.hpp"

namespace kiln::detail {
namespace {

Value<int> asked(ItemQuery query, int d) { return from_term<Value<int>>(query_item(query, d)); }

// By GroupFold.
using GroupFunctions = std::array<std::shared_ptr<const External>, 2>;

// The group primitives for an operator.
GroupFunctions print_group_functions(const Recording& op, const std::string& digest) {
  const Type& type = *op.hooks.front().result;
  const std::string suffix = "_" + digest.substr(0, 8);
  const std::string name = TypeTable().name(type);
  const std::string source = fmt::format(
      "{2}typedef {1} kiln_value{0};\n{3}\n"
      "KILN_INLINE {1} kiln_total{0}(local {1}* scratch, {1} x) {{\n"
      "  x = kiln_group_reduce{0}(x, KILN_GROUP_SIZE, scratch);\n"
      "  return kiln_group_broadcast{0}(x, 0, scratch);\n}}\n\n"
      "KILN_INLINE {1} kiln_before{0}(local {1}* scratch, {1} x) {{\n"
      "  {1} total = x;\n"
      "  return kiln_group_scan{0}(x, KILN_GROUP_SIZE, &total, scratch);\n}}\n",
      suffix, name, print_function(op, "kiln_operator" + suffix),
      standalone_collectives_text(
          {"kiln_value" + suffix, fmt::format("kiln_operator{}(a, b)", suffix), suffix}));
  const auto function = [&](const std::string& stem) {
    return std::make_shared<const External>(
        External{stem + suffix, source, "", {&type}, &type, digest});
  };
  return {function("kiln_total"), function("kiln_before")};
}

// Null if `op` needs anything but its arguments and literals.
const GroupFunctions* group_functions(const AnyFunction& op) {
  Trace trace;
  trace_hook(trace, "operator", op);
  const Recording& r = trace.recording();
  if (!r.resources.empty() || !r.calls.empty() || !r.host_tables.empty()) return nullptr;
  std::string key(reinterpret_cast<const char*>(r.tape.data()), r.tape.size() * sizeof(Node));
  key += std::to_string(op.result()->id);
  for (const Slot& slot : r.slots) key += fmt::format(" {}", slot.bits);
  auto& printed = thread_owned<std::map<std::string, GroupFunctions>>();
  auto found = printed.find(key);
  if (found == printed.end()) {
    found = printed.emplace(key, print_group_functions(r, digest_of({key}).hex())).first;
  }
  return &found->second;
}

// An operator that captures values of the kernel is no function of its own, so it is traced in
// place: each step combines totals that lie twice as far apart.
void fold_in_place(GroupFold wanted, std::span<Term> value, const AnyFunction& op,
                   ResourceId scratch) {
  const GroupPlace place;
  const auto at = [&](const Value<int>& rank) {
    return locate(scratch, term(rank), CallSite::unknown());
  };
  const auto total_at = [&](const Value<int>& rank) {
    LeafList total(*op.result());
    load(at(rank), total);
    return total;
  };
  store(at(place.rank), value);
  barrier();
  loop(constant(0), constant(32) - clz(place.size - constant(1)), [&](const auto& step) {
    const Value<int> distance = constant(1) << step;
    const LeafList left = total_at(kiln::max(place.rank - distance, constant(0)));
    const LeafList own = total_at(place.rank);
    barrier();
    when(place.rank >= distance, [&] { store(at(place.rank), result_of(op, left, own)); });
    barrier();
  });
  const Value<int> end = wanted == GroupFold::total ? place.size : place.rank;
  copy_terms(total_at(kiln::max(end - constant(1), constant(0))), value);
  barrier();  // In a loop, the next pass must not overwrite the scratch before all have read it.
}

}  // namespace

GroupPlace::GroupPlace() : size(constant(1)) {
  for (int d = 0; d < 3; ++d) {
    rank += asked(ItemQuery::local_id, d) * size;
    size *= asked(ItemQuery::local_size, d);
  }
}

void fold_group(GroupFold wanted, std::span<Term> value, const AnyFunction& op, bool stateless) {
  const ResourceId scratch =
      declare_array(Resource::Space::local, *op.result(), Resource::per_item);
  const GroupFunctions* const functions = stateless ? group_functions(op) : nullptr;
  if (functions == nullptr) return fold_in_place(wanted, value, op, scratch);
  barrier();
  active_recording->resources[scratch.number].written = true;
  call_external((*functions)[static_cast<std::size_t>(wanted)], {&scratch, 1}, LeafList(value),
                value);
}

}  // namespace kiln::detail
