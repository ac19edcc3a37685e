// Adds the primitives of matrix units to skeletons.
#include "engine/primitives/matrix.hpp"

#include <embedded/engine/primitives/matrix.hpp>
#include <embedded/engine/primitives/matrix_teams.hpp>

namespace kiln::detail {

void add_matrix_blocks(Skeleton& skeleton, Kind operand, const DeviceTraits& device) {
  skeleton.sources.push_back(embedded::primitives_matrix);
  skeleton.define({"KILN_MATRIX_BITS", 8 * size_of(operand)});
  skeleton.define({"KILN_MATRIX_TEAMS", device.matrix_units == DeviceTraits::MatrixUnits::teams});
}

void add_matrix_teams(Skeleton& skeleton, const MatrixTeam& team, const DeviceTraits& device) {
  constexpr std::size_t room_to_align = 1024;
  add_matrix_blocks(skeleton, Kind::f16, device);
  skeleton.sources.push_back(embedded::primitives_matrix_teams);
  skeleton.define({"KILN_WIDE_BYTES", MatrixTeam::wide_bytes + room_to_align});
  skeleton.define({"KILN_TEAM_COLUMNS", team.columns});
  skeleton.define({"KILN_LEFT_DEEP", team.left_deep});
  skeleton.define({"KILN_RIGHT_DEEP", team.right_deep});
}

}  // namespace kiln::detail
