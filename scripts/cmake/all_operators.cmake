# Writes OUTPUT, which lists every `const Operator NAME_operator` of the sources named in LISTING.

file(READ ${LISTING} sources)
foreach(source IN LISTS sources)
  file(STRINGS ${source} lines REGEX "^const Operator [a-z0-9_]+_operator")
  string(REGEX MATCHALL "const Operator [a-z0-9_]+" definitions "${lines}")
  foreach(definition IN LISTS definitions)
    string(REPLACE "const Operator " "" name ${definition})
    string(APPEND declarations "extern ${definition};\n")
    string(APPEND entries "  &${name},\n")
  endforeach()
endforeach()

file(WRITE ${OUTPUT} "#include <stddef.h>

#include \"engine/operator.h\"

${declarations}
const Operator *const all_operators[] = {
${entries}  NULL};
")
