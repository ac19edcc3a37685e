// Goes back through a tape, and computes again the contents that it did not keep.
#include <fmt/core.h>

#include <algorithm>

#include "algorithms/gradient/tape.hpp"
#include "dsl/literals.hpp"

namespace kiln::detail::gradient {

// Whether the version can be had without computing it.
bool Tape::fetch(Version& version) {
  if (!version.kept && version.buffer->present == &version)
    version.kept = version.buffer->storage.lock();
  return version.kept != nullptr;
}

// Makes all that the calls of the last segment need on the way back.
void Tape::restore_segment() {
  std::vector<std::size_t> again;
  for (std::size_t k = entries_.size();
       k-- > 0 && entries_[k].segment == entries_.back().segment;) {
    const std::vector<Access>& accesses = entries_[k].accesses;
    const bool runs = std::ranges::any_of(
        accesses, [](const Access& a) { return a.after != nullptr && a.after->missing; });
    if (runs) again.push_back(k);
    for (const Access& access : accesses) {
      Version& before = *access.before;
      if (!access.needed && !(runs && (access.read || (access.partial && !before.blank)))) continue;
      before.missing = !fetch(before);
      before.wanted = before.wanted || access.needed;
      before.last_use = std::max(before.last_use, k);
    }
  }
  std::ranges::reverse(again);
  for (const std::size_t k : again) run_again(entries_[k], k);
}

void Tape::run_again(const Entry& entry, std::size_t position) {
  std::vector<StorageHandle> before, after;
  for (const Access& access : entry.accesses) before.push_back(access.before->kept);
  for (const Access& access : entry.accesses) {
    Version& old = *access.before;
    const bool ends = old.missing && !old.wanted && old.last_use == position;
    const StorageHandle contents = ends ? std::move(old.kept) : old.kept;
    if (access.after == nullptr) {
      after.emplace_back();
    } else if (!access.partial || !contents) {
      after.push_back(allocate(old.buffer->gradient.executor(), old.buffer->bytes));
    } else {
      after.push_back(ends && !access.read ? contents
                                           : copy_of(*old.buffer, contents, entry.origin.site));
    }
  }
  entry.operation->run_again(before, after, entry.origin.site);
  for (std::size_t k = 0; k < after.size(); ++k) {
    Version* const made = entry.accesses[k].after;
    if (made != nullptr && made->missing) made->kept = std::move(after[k]);
  }
}

void Tape::shape_gradient(Tracked& buffer, const Type& type, const Origin& origin) {
  const bool has_halves = std::ranges::count(type.leaves, Kind::f16, &Leaf::kind) != 0;
  const Type& own = has_halves ? scalar_type(Kind::f32) : type;
  Span& sum = buffer.gradient.sum;
  if (has_halves && type.shape != Type::Shape::scalar)
    origin.refuse("kiln::value_and_grad cannot follow a derivative through a struct with a half.");
  if (sum.storage && (sum.type->id != own.id || sum.count != buffer.bytes / type.size)) {
    origin.refuse(
        "kiln::value_and_grad cannot follow a derivative through memory that is used as two "
        "types.");
  }
  sum.type = &own;
  sum.count = buffer.bytes / type.size;
}

void Tape::pull_back(const Entry& entry) {
  const auto is_reached = [](const Access& a) {
    return a.after != nullptr && !a.after->buffer->gradient.is_zero();
  };
  // What comes after a constant has nothing to do with the contents that it replaced.
  for (const Access& access : entry.accesses) {
    if (access.after != nullptr && !has_slopes(access.after->flow))
      access.after->buffer->gradient.reset();
  }
  if (std::ranges::any_of(entry.accesses, is_reached)) {
    if (const std::string_view what = entry.operation->obstacle(); !what.empty()) {
      entry.origin.refuse(fmt::format(
          "kiln::value_and_grad cannot follow a derivative through {}, which lies between a listed "
          "buffer and the result. If its result is meant to be a constant, compute that inside "
          "kiln::stop_gradient.",
          what));
    }
    const auto lacks = [](const Access& a) { return a.needed && !fetch(*a.before); };
    if (std::ranges::any_of(entry.accesses, lacks)) restore_segment();
    std::vector<StorageHandle> before;
    std::vector<GradientBuffer*> gradients;
    for (const Access& access : entry.accesses) {
      Tracked& buffer = *access.before->buffer;
      if (has_slopes(access.before->flow) || !buffer.gradient.is_zero())
        shape_gradient(buffer, *access.type, entry.origin);
      before.push_back(access.needed ? access.before->kept : nullptr);
      gradients.push_back(&buffer.gradient);
    }
    entry.operation->pull_back(before, gradients, entry.origin.site);
  }
  for (const Access& access : entry.accesses) {
    if (access.after == nullptr) continue;
    access.after->kept = nullptr;
    if (!has_slopes(access.before->flow)) access.before->buffer->gradient.reset();
  }
}

void Tape::run_backward(const Span& result) {
  if (!has_slopes(flow_of(*result.storage))) return;
  const Origin origin(CallSite::unknown());
  Tracked& buffer = track(*result.storage);
  shape_gradient(buffer, *result.type, origin);
  const auto one = [](const IndexValue&, std::span<Term> leaves) {
    leaves[0] = literal_of(Kind::i32, 1);
  };
  buffer.gradient.add({{1}, {0}, static_cast<std::int64_t>(result.first)}, one, false, origin.site);
  for (; !entries_.empty(); entries_.pop_back()) pull_back(entries_.back());
}

Span Tape::gradient_by(const Span& listed) const {
  const Tracked* const buffer = listed.count != 0 ? find(*listed.storage) : nullptr;
  if (buffer == nullptr || buffer->gradient.is_zero()) return {};
  return subspan(buffer->gradient.sum, listed.first, listed.count);
}

}  // namespace kiln::detail::gradient
