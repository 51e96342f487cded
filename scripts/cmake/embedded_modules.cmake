# Writes OUTPUT, which holds the Lua files named in LISTING as C strings. Each takes its `require` as
# an argument. If LUA is an interpreter, they are precompiled, which halves the time to start.

set(chunk ${OUTPUT}.chunk)
file(READ ${LISTING} sources)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^.*/lua/(limpa/.*)$" "\\1" path ${source})
  string(REGEX REPLACE "(/init)?\\.lua$" "" name ${path})
  string(REPLACE "/" "." name ${name})
  string(MAKE_C_IDENTIFIER ${name} variable)

  file(READ ${source} text)
  file(WRITE ${chunk} "local require = ...;${text}")
  if(LUA)
    execute_process(
      COMMAND ${LUA} -E ${CMAKE_CURRENT_LIST_DIR}/../lua/precompile.lua ${chunk} @${path}
      RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "${source} does not compile")
    endif()
  endif()
  file(READ ${chunk} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND texts "static const char ${variable}[] = \"${bytes}\";\n")
  string(APPEND entries "  {\"${name}\", \"@${path}\", ${variable}, sizeof ${variable} - 1},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"binding/embedded.h\"

${texts}
const EmbeddedModule embedded_modules[] = {
${entries}  {NULL, NULL, NULL, 0}};
")
