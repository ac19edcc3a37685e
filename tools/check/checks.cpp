// Lists the checks. They are one unit, since each would take as long to read Kiln's headers.
#include "tools/check/checks.hpp"

#include "tools/check/folds.hpp"
#include "tools/check/lambdas.hpp"
#include "tools/check/products.hpp"
#include "tools/check/sorts.hpp"
#include "tools/check/tables.hpp"

namespace kiln::check {

std::span<const Check> checks() {
  static constexpr Check all[] = {{"transform of structs", transform_structs},
                                  {"math functions", math},
                                  {"long loop", long_loop},
                                  {"atomics", atomics},
                                  {"launch with a group's scan", whole_kernel},
                                  {"stencil", stencil},
                                  {"specialised stencil", specialised_stencil},
                                  {"transpose of structs", transpose},
                                  {"sum", sum_floats},
                                  {"reduce of structs", reduce_structs},
                                  {"min_element", least_element},
                                  {"find", find_element},
                                  {"scan of structs", scan_structs},
                                  {"scan in place", scan_in_place},
                                  {"copy_if", copy_words_if},
                                  {"partition of structs", partition_structs},
                                  {"reduce_by_key of structs", reduce_runs},
                                  {"segmented_reduce of structs", reduce_segments<40'009>},
                                  {"segmented_reduce of short segments", reduce_segments<89>},
                                  {"histogram", count_bins},
                                  {"column sums", sum_lines<0>},
                                  {"row sums", sum_lines<1>},
                                  {"column scans of structs", scan_columns},
                                  {"matmul", multiply_matrices},
                                  {"sort", sort_words},
                                  {"sort_by_key", sort_pairs},
                                  {"sort of structs by a member", sort_structs_by_member},
                                  {"sort of structs by a comparator", sort_by_comparator},
                                  {"merge of structs", merge_structs},
                                  {"sort of rows", sort_rows},
                                  {"hash map", fill_map},
                                  {"group_by", group_by_few},
                                  {"group_by with many keys", group_by_many},
                                  {"reduce_by_index", add_by_index},
                                  {"exact_sum", sum_exactly},
                                  {"fused rows", fused_rows},
                                  {"fused steps", fused_steps}};
  return all;
}

}  // namespace kiln::check
