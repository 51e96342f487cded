/* Lua 5.4's API, as far as the binding uses it, on LuaJIT too. */
#ifndef LIMPA_BINDING_COMPAT_H
#define LIMPA_BINDING_COMPAT_H

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM < 502

#define lua_rawlen lua_objlen
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv

static inline int lua_absindex(lua_State *L, int index) {
  return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(L) + index + 1;
}

/* Numbers are all doubles, so the whole ones that a double holds exactly count as integers. */
static inline int lua_isinteger(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TNUMBER)
    return 0;
  lua_Number number = lua_tonumber(L, index);
  return number >= -0x1p53 && number <= 0x1p53 && number == (lua_Number)(long long)number;
}

#endif

#endif
