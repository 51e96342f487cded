# Finds Lua's headers. Only they are shared: a module must not link a Lua of its own.

set(LIMPA_LUA_INCLUDE_DIR "" CACHE PATH "The headers of the host's own Lua, in place of LIMPA_LUA's")

if(LIMPA_LUA_INCLUDE_DIR AND EXISTS ${LIMPA_LUA_INCLUDE_DIR}/luajit.h)
  set(LIMPA_LUA luajit)
elseif(LIMPA_LUA_INCLUDE_DIR)
  file(STRINGS ${LIMPA_LUA_INCLUDE_DIR}/lua.h is_lua_5_4 REGEX "define LUA_VERSION_NUM[ \t]+504")
  if(NOT is_lua_5_4)
    message(FATAL_ERROR "Limpa needs Lua 5.4 or LuaJIT, and ${LIMPA_LUA_INCLUDE_DIR} is neither")
  endif()
endif()

# The command and the tests link Lua itself, but a host's build makes neither.
if(NOT LIMPA_LUA_INCLUDE_DIR OR CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  pkg_check_modules(lua REQUIRED QUIET IMPORTED_TARGET ${LIMPA_LUA})
endif()
target_include_directories(limpa_settings SYSTEM INTERFACE
  ${LIMPA_LUA_INCLUDE_DIR} ${lua_INCLUDE_DIRS})
