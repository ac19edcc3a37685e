// Holds each thread's latest line.
#include <kiln/core/call_site.hpp>

namespace kiln::detail {

KILN_DETAIL_DEFINE_PER_THREAD(SourceLine, latest_line);

}  // namespace kiln::detail
