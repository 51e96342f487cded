/* Opens Limpa in a Lua state, on the host's terms. */
#include "binding/guest.h"

static const char GUEST[] = "limpa.guest";

static Guest *find_guest(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, GUEST);
  Guest *guest = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return guest;
}

Session *binding_session(lua_State *L) {
  Session *session = &find_guest(L)->session;
  session->caller = L;
  return session;
}

void *push_object(lua_State *L, size_t size, const char *type, lua_CFunction collect) {
  void *object = memset(lua_newuserdata(L, size), 0, size);
  luaL_getmetatable(L, type);
  if (lua_isnil(L, -1)) { /* it is registered last, so that a failure leaves none half made */
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushcfunction(L, collect);
    lua_setfield(L, -2, "__gc");
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, type);
  }
  lua_setmetatable(L, -2);
  return object;
}

static int close_guest(lua_State *L) {
  session_free(lua_touserdata(L, 1));
  return 0;
}

static void apply_settings(Guest *guest, const LimpaSettings *settings) {
  Host *host = &guest->session.host;
  if (settings->allocate) {
    host->memory.allocate = settings->allocate;
    host->memory.context = settings->allocate_context;
  }
  guest->most_memory = settings->memory_limit ? settings->memory_limit : SIZE_MAX;
  host->memory.limit = min_size(host->memory.limit, guest->most_memory);
  guest->most_threads = MAX_THREADS;
  if (settings->threads)
    host->threads = guest->most_threads = (unsigned)min_size(settings->threads, MAX_THREADS);
  session_fit_batches(&guest->session);
  if (settings->files) {
    guest->host_files = *settings->files;
    guest->files = adapt_host_files(&guest->host_files);
    host->files = &guest->files;
  }
  if (settings->no_files)
    host->files = NULL;
}

/* Lua finalizes in reverse order of creation, so the session outlives every dataset and run. */
static void push_guest(lua_State *L, const LimpaSettings *settings) {
  Guest *guest = push_object(L, sizeof *guest, "limpa.session", close_guest);
  session_init(&guest->session);
  apply_settings(guest, settings);
}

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

void limpa_open(lua_State *L, const LimpaSettings *settings) {
  const LimpaFiles *files = settings->files;
  if (find_guest(L))
    luaL_error(L, "limpa_open: Limpa is already open in this Lua state");
  if (files && !(files->open && files->size && files->read && files->close))
    luaL_error(L, "limpa_open: files needs open, size, read and close");
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  push_guest(L, settings);
  push_core(L);
  open_modules(L);
  lua_setfield(L, LUA_REGISTRYINDEX, GUEST);
  push_own_module(L, "limpa");
}

int luaopen_limpa(lua_State *L) {
  if (find_guest(L))
    push_own_module(L, "limpa");
  else
    limpa_open(L, &(LimpaSettings){0});
  return 1;
}
