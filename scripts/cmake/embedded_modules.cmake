# Writes OUTPUT, which holds the Lua files named in LISTING as C strings.

file(READ ${LISTING} sources)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^.*/lua/(limpa/.*)\\.lua$" "\\1" name ${source})
  string(REGEX REPLACE "/init$" "" name ${name})
  string(REPLACE "/" "." name ${name})
  string(MAKE_C_IDENTIFIER ${name} variable)

  file(READ ${source} text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "?" "\\?" text "${text}") # or two of them could start a trigraph
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  string(APPEND texts "static const char ${variable}[] =\n\"${text}\";\n\n")
  string(APPEND entries "  {\"${name}\", ${variable}, sizeof ${variable} - 1},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"binding/embedded.h\"

${texts}const EmbeddedModule embedded_modules[] = {
${entries}  {NULL, NULL, 0}};
")
