/* What laying text out on a terminal needs of the core. */
#include "binding/binding.h"
#include "values/text.h"

static int width(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)text_width(check_slice(L, 1)));
  return 1;
}

const luaL_Reg screen_functions[] = {{"width", width}, {NULL, NULL}};
