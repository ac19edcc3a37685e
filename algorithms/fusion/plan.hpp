// The planner: a pure function from held calls to launches.
#pragma once

#include <span>
#include <vector>

#include "algorithms/fusion/statement.hpp"

namespace kiln::detail::fusion {

/// What is known of a buffer when calls are planned.
struct BufferState {
  bool alive = true;   ///< Whether anything but the held calls refers to it.
  bool fresh = false;  ///< Whether it has no memory yet.
};

/// How a statement takes part in a kernel.
enum class Role : std::uint8_t {
  element,   ///< It runs on each element.
  line,      ///< It runs on each line, between the folds of lines.
  epilogue,  ///< It runs once, after the folds.
  inlined,   ///< It computes a value that nobody else sees, wherever that is needed.
};

struct Member {
  std::uint16_t statement = 0;
  Role role = Role::element;
  /// In rows: `2 * p` is the pass number `p` over a line, and `2 * p + 1` follows its folds.
  std::uint8_t time = 0;
};

/// A span that the members of a group use under one name.
struct Operand : Piece {
  Reach reach = Reach::any;
  bool written = false;
  bool defined = false;    ///< Whether it is written whole before anything else.
  bool stored = false;     ///< Whether what is written is needed after the kernel.
  bool in_memory = false;  ///< Whether a kernel with one pass has to touch it.
  bool posted = false;     ///< Whether it is a result that the host may ask for.
};

/// The statements of one kernel.
struct Group {
  enum class Form : std::uint8_t { map, fold, rows };

  /// The reach of a member's touch, in terms of the group's own elements and lines.
  [[nodiscard]] Reach reach_of(Role role, const Touch& touch) const;
  [[nodiscard]] std::size_t operand_of(const Touch& touch) const;
  [[nodiscard]] std::size_t passes() const;

  SmallVector<Member, 4> members;  ///< In the order of the program.
  Form form = Form::map;
  WalkShape shape = {};
  bool walks = false;
  bool commutative = true;
  Weight weight = {};  ///< Of the work on each element.

  // The rest is filled in when no more statements can join.
  SmallVector<Operand, 4> operands = {};
  Digest code = {};  ///< The same for groups that one kernel can run.
};

/// Groups that follow each other, and share a launch.
struct Run {
  std::size_t first = 0;
  std::size_t count = 1;
  /// Of several groups: the buffers that they use. Any others begin and end within the run.
  std::vector<std::uint32_t> memories = {};
};

struct Plan {
  std::vector<Group> groups;
  std::vector<std::size_t> last_use;  ///< By buffer: the groups up to the last that touches it.
};

/// Bounds on a kernel.
inline constexpr std::size_t most_members = 32;
inline constexpr std::size_t most_operands = 24;
inline constexpr std::size_t most_passes = 5;
inline constexpr std::size_t most_stages = 8;
inline constexpr std::size_t most_memories = 16;

/// Statements whose results nobody can see are left out. Of `old`, only the memory is used.
Plan plan_groups(std::span<const Statement> statements, std::span<const BufferState> buffers,
                 const DeviceTraits& device, Plan old = {});

/// Cuts the first `count` groups into launches.
std::vector<Run> plan_runs(const Plan& plan, std::size_t count,
                           std::span<const BufferState> buffers, const DeviceTraits& device);

/// Whether launching the work takes longer than `units` compute units do over it.
bool is_small(std::size_t volume, const Weight& weight, const DeviceTraits& device,
              std::size_t units);
inline bool is_small(std::size_t volume, const Weight& weight, const DeviceTraits& device) {
  return is_small(volume, weight, device, device.gpu ? device.compute_units : 1);
}

/// Whether lines of this shape keep the device busy if none is cut into parts.
bool suits_rows(const WalkShape& shape, const DeviceTraits& device);

/// Whether the groups of a launch can wait for each other.
inline bool has_grid_barrier(const DeviceTraits& device) {
  return device.gpu && device.group_progress && device.device_fence;
}

inline bool same_extents(const WalkShape& a, const WalkShape& b) {
  return a.outers == b.outers && a.rows == b.rows && a.width == b.width;
}

}  // namespace kiln::detail::fusion
