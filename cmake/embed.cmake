# Script: writes the text of INPUT to the header OUTPUT as kiln::embedded::NAME.
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "#pragma once
#include <string_view>
namespace kiln::embedded {
inline constexpr std::string_view ${NAME} = R\"kiln_source(${text})kiln_source\";
}
")
