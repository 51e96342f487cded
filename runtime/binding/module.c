/* Opens Limpa in a Lua state: its session, limpa.core, and the Lua layer that is built in. */
#include "binding/binding.h"
#include "binding/embedded.h"
#include "limpa.h"

static const char SESSION[] = "limpa.session";

Session *binding_session(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, SESSION);
  Session *session = lua_touserdata(L, -1);
  lua_pop(L, 1);
  session->caller = L;
  return session;
}

void *push_object(lua_State *L, size_t size, const char *type, lua_CFunction collect) {
  void *object = memset(lua_newuserdata(L, size), 0, size);
  if (luaL_newmetatable(L, type)) {
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");
  }
  lua_setmetatable(L, -2);
  return object;
}

static int close_session(lua_State *L) {
  session_free(lua_touserdata(L, 1));
  return 0;
}

/* Lua finalizes in reverse order of creation, so the session outlives every dataset and run. */
static void open_session(lua_State *L) {
  Session *session = lua_newuserdata(L, sizeof *session);
  lua_newtable(L);
  lua_pushcfunction(L, close_session);
  lua_setfield(L, -2, "__gc");
  session_init(session);
  lua_setmetatable(L, -2);
  lua_setfield(L, LUA_REGISTRYINDEX, SESSION);
}

static const EmbeddedModule *find_module(const char *name) {
  for (const EmbeddedModule *module = embedded_modules; module->name; module++)
    if (strcmp(module->name, name) == 0)
      return module;
  return NULL;
}

static void run_module(lua_State *L, const EmbeddedModule *module) {
  const char *path = luaL_gsub(L, module->name, ".", "/");
  const char *chunk_name = lua_pushfstring(L, "@%s%s.lua", path, strchr(path, '/') ? "" : "/init");
  if (luaL_loadbuffer(L, module->source, module->size, chunk_name) != 0)
    lua_error(L);
  lua_pushstring(L, module->name);
  lua_call(L, 1, 1);
}

/* What package.preload holds for each module. */
static int load_module(lua_State *L) {
  run_module(L, lua_touserdata(L, lua_upvalueindex(1)));
  return 1;
}

static void preload_modules(lua_State *L) {
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  for (const EmbeddedModule *module = embedded_modules; module->name; module++) {
    if (strcmp(module->name, "limpa") == 0)
      continue;
    lua_pushlightuserdata(L, (void *)module);
    lua_pushcclosure(L, load_module, 1);
    lua_setfield(L, -2, module->name);
  }
  lua_pop(L, 2);
}

static int has_module(lua_State *L) {
  lua_pushboolean(L, find_module(luaL_checkstring(L, 1)) != NULL);
  return 1;
}

static int list_modules(lua_State *L) {
  lua_newtable(L);
  for (int i = 0; embedded_modules[i].name; i++) {
    lua_pushstring(L, embedded_modules[i].name);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

const luaL_Reg module_functions[] = {
    {"has_module", has_module}, {"modules", list_modules}, {NULL, NULL}};

static void push_core(lua_State *L) {
  lua_newtable(L);
  for (const luaL_Reg *const *functions = all_functions; *functions; functions++)
    luaL_setfuncs(L, *functions, 0);
  lua_pushlightuserdata(L, NULL);
  lua_setfield(L, -2, "null");
  lua_pushliteral(L, LIMPA_VERSION);
  lua_setfield(L, -2, "version");
  open_datasets(L);
  open_runs(L);
}

static void open_core(lua_State *L) {
  open_session(L);
  preload_modules(L);
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  push_core(L);
  lua_setfield(L, -2, "limpa.core");
}

int luaopen_limpa(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, SESSION);
  if (lua_isnil(L, -1))
    open_core(L);
  run_module(L, find_module("limpa"));
  return 1;
}
