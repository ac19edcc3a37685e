// Sorts the accesses of a function by their distance from its index.
#include "codegen/windows.hpp"

#include <algorithm>
#include <optional>

namespace kiln::detail {
namespace {

struct Access {
  Id id;
  Linear base;         // Without the index and the constant.
  std::int64_t shift;  // The constant.
};

struct Uses {
  std::vector<Access> regular;
  bool irregular = false;  // Whether it has other accesses.
  bool loaded_after_store = false;
};

bool is_shared_leaf(const Node& node) {
  return node.op == Op::item || (node.op == Op::parameter && node.leaf == uniform_parameter);
}

std::optional<Access> as_regular(const Code& code, Id id, Linear form, Id index,
                                 std::size_t lanes) {
  if (code[id].op == Op::atomic || form.factor_of(index) != 1) return std::nullopt;
  const auto shift = static_cast<std::int64_t>(std::exchange(form.constant, 0));
  form.add({{{index, 1}}}, UINT64_MAX);
  const bool in_step = std::ranges::all_of(form.multiples, [&](const Linear::Multiple& m) {
    return is_shared_leaf(code[m.node]) && m.factor % lanes == 0;
  });
  const bool near = shift > INT64_MIN / 2 && shift < INT64_MAX / 2;
  return in_step && near ? std::optional(Access{id, form, shift}) : std::nullopt;
}

// Whether the lanes can work on copies of what they store, which are written back whole.
bool can_hold_stores(const Code& code, const Resource& resource, const Uses& uses,
                     std::size_t lanes) {
  if (uses.irregular) return false;
  std::map<std::int64_t, std::set<std::uint16_t>> stored_leaves;
  for (const Access& access : uses.regular) {
    const Node& node = code[access.id];
    if (access.shift % static_cast<std::int64_t>(lanes) != 0 ||
        access.base.multiples != uses.regular.front().base.multiples ||
        (resource.aliased && (node.op == Op::load || !resource.output))) {
      return false;
    }
    if (node.op == Op::store) stored_leaves[access.shift].insert(node.leaf);
  }
  return std::ranges::all_of(stored_leaves, [&](const auto& entry) {
    return entry.second.size() == resource.type->leaves.size();
  });
}

void add_windows(const Code& code, std::size_t number, const Resource& resource,
                 std::vector<Access> accesses, std::size_t lanes, Windows& windows) {
  std::ranges::stable_sort(accesses, [](const Access& a, const Access& b) {
    return std::tie(a.base.multiples, a.shift) < std::tie(b.base.multiples, b.shift);
  });
  const std::size_t word = word_bytes(*resource.type, lanes);
  const std::size_t size = resource.type->size;
  const std::size_t first_window = windows.list.size();
  for (const Access& access : accesses) {
    Window* window = windows.list.size() > first_window ? &windows.list.back() : nullptr;
    if (window == nullptr || window->offset.multiples != access.base.multiples ||
        access.shift - window->offset.constant >= window->elements) {
      window = &windows.list.emplace_back(Window{number, access.base, 0});
      window->offset.constant = access.shift & -lanes;
    }
    const std::size_t element = access.shift - window->offset.constant;
    window->elements = (element + 2 * lanes - 1) & -lanes;
    windows.places[access.id] = {windows.list.size() - 1, element};
    if (code[access.id].op == Op::store) {
      window->stored = true;
      continue;
    }
    for (std::size_t w = element * size / word; w * word < (element + lanes) * size; ++w) {
      window->loaded.insert(w);
    }
  }
}

// By node: whether it is computed from the index, other than through a load.
std::vector<bool> find_following(const Code& code, Id index) {
  std::vector<bool> follows(code.nodes.size());
  follows[index] = index != 0;
  for (const Id id : code.order) {
    const Node& node = code[id];
    const bool fed = std::ranges::any_of(node.in, [&](Id x) { return follows[x]; });
    if (fed && node.op != Op::load) follows[node.op == Op::assign ? node.in[0] : id] = true;
  }
  return follows;
}

// Whether something that is stored to the resource is computed from a load of it.
bool stores_own_loads(const Code& code, std::size_t resource) {
  std::vector<bool> follows(code.nodes.size());
  for (const Id id : code.order) {
    const Node& node = code[id];
    const bool own = touches_memory(node.op) && resource_of(node) == resource;
    const bool fed = std::ranges::any_of(node.in, [&](Id x) { return follows[x]; });
    if (own && fed && node.op == Op::store) return true;
    if (own || fed) follows[node.op == Op::assign ? node.in[0] : id] = true;
  }
  return false;
}

}  // namespace

std::size_t word_bytes(const Type& type, std::size_t lanes) {
  const std::size_t bytes = type.size * lanes;
  return std::min<std::size_t>(16, bytes & -bytes);
}

Windows find_windows(const Code& code, const Recording& recording,
                     const std::vector<Alignment>& alignments, std::size_t lanes) {
  const std::vector<Linear> forms = linear_forms(code);
  const Id index = find_index(code);
  std::map<std::size_t, Uses> uses;
  std::vector<std::size_t> by_first_use;
  int depth = 0;
  bool stored = false;
  for (const Id id : code.order) {
    const Node& node = code[id];
    depth += depth_change(node.op);
    if (!touches_memory(node.op)) continue;
    const std::size_t r = resource_of(node);
    if (!uses.contains(r)) by_first_use.push_back(r);
    Uses& use = uses[r];
    use.loaded_after_store = use.loaded_after_store || (node.op == Op::load && stored);
    stored = stored || node.op != Op::load;
    const std::optional<Access> access = as_regular(code, id, forms[node.in[0]], index, lanes);
    // Only an access that every lane makes is sure to be in range for the whole pack, and only in
    // a resource of whole words is the rest of its word.
    const bool straddles = access && access->shift % static_cast<std::int64_t>(lanes) != 0;
    if (access && depth == 0 &&
        alignments[r] >= (straddles ? Alignment::both_ends : Alignment::start)) {
      use.regular.push_back(*access);
    } else {
      use.irregular = true;
    }
  }

  Windows windows;
  for (const std::size_t r : by_first_use) {
    const Resource& resource = recording.resources[r];
    const bool holds = resource.written ? can_hold_stores(code, resource, uses[r], lanes)
                                        : !(resource.changes && uses[r].loaded_after_store);
    if (holds) add_windows(code, r, resource, uses[r].regular, lanes, windows);
  }
  for (Window& window : windows.list) {
    const Resource& resource = recording.resources[window.resource];
    window.stored_last = window.stored && resource.read && !resource.aliased &&
                         !stores_own_loads(code, window.resource);
  }
  const std::vector<bool> follows = find_following(code, index);
  windows.leaves_strides = std::ranges::any_of(code.order, [&](Id id) {
    return touches_memory(code[id].op) && follows[code[id].in[0]] && !windows.places.contains(id);
  });
  return windows;
}

}  // namespace kiln::detail
