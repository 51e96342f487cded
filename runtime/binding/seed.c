/* Seeds for plans whose several outputs must make the same random choices. */
#include "base/system.h"
#include "binding/binding.h"

/* Of 52 bits, which every Lua holds exactly. */
static int make_seed(lua_State *lua) {
  lua_pushinteger(lua, (lua_Integer)(system_random() >> 12));
  return 1;
}

const luaL_Reg seed_functions[] = {{"seed", make_seed}, {NULL, NULL}};
