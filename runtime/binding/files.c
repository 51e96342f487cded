/* What readers and writers need of the core, besides their operators. */
#include <stdlib.h>

#include "base/files.h"
#include "base/input.h"
#include "binding/binding.h"

static bool is_file(const Host *host, const char *path) {
  File file = 0;
  if (!host->files || host->files->open(host->files->context, path, &file) != 0)
    return false;
  host->files->close(host->files->context, file);
  return true;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Takes a Buffer of paths. They are sorted here, since Lua's order depends on the locale. */
static int push_paths(lua_State *L) {
  Slice all = buffer_slice(lua_touserdata(L, 1));
  size_t count = 0;
  for (size_t i = 0; i < all.size; i++)
    count += all.bytes[i] == '\0';
  const char **paths = (const char **)lua_newuserdata(L, count * sizeof *paths);
  for (size_t i = 0; i < count; i++)
    paths[i] = i == 0 ? all.bytes : strchr(paths[i - 1], '\0') + 1;
  qsort((void *)paths, count, sizeof *paths, compare_paths);
  lua_createtable(L, (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushstring(L, paths[i]);
    lua_rawseti(L, -2, (int)i + 1);
  }
  return 1;
}

/* glob(pattern): the sorted paths that match. A file named just like the pattern is its only match.
 */
static int glob(lua_State *L) {
  Slice pattern = check_slice(L, 1);
  Host *host = &binding_session(L)->host;
  Buffer paths = buffer_make(&host->memory);
  Error error;
  lua_pushcfunction(L, push_paths);
  lua_pushlightuserdata(L, &paths);
  Status status = is_file(host, pattern.bytes)
                      ? buffer_append(&paths, pattern.bytes, pattern.size + 1)
                      : files_glob(host, pattern.bytes, &paths, &error);
  bool raised = status == OK && lua_pcall(L, 1, 1, 0) != 0;
  buffer_free(&paths);
  if (raised)
    return lua_error(L);
  return status == OK ? 1 : push_failure(L, status, NULL, &error);
}

typedef struct Reading {
  int64_t function;
  Input *into;
  Error *error;
  Status status;
} Reading;

/* As with Lua's `load`, nil or an empty string ends the text. */
static int read_pieces(lua_State *L) {
  Reading *reading = lua_touserdata(L, 1);
  for (Slice piece = SLICE(" "); piece.size > 0 && reading->status == OK; lua_pop(L, 1)) {
    push_option_function(L, reading->function);
    lua_call(L, 0, 1);
    if (!lua_isnil(L, -1) && lua_type(L, -1) != LUA_TSTRING)
      return luaL_error(L, "it must give a string or nil, not a %s", luaL_typename(L, -1));
    piece = lua_isnil(L, -1) ? SLICE("") : check_slice(L, -1);
    reading->status = input_append(reading->into, piece, reading->error);
  }
  return 0;
}

static Status read_function(Session *session, int64_t function, Input *into, Error *error) {
  lua_State *L = session->caller;
  Reading reading = {function, into, error, OK};
  lua_pushcfunction(L, read_pieces);
  lua_pushlightuserdata(L, &reading);
  if (lua_pcall(L, 1, 0, 0) != 0) {
    reading.status = FAIL(error, ERR_DATA, "the reader function failed: %s",
                          lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "no message");
    lua_pop(L, 1);
  }
  session->caller = L; /* the function may have used Limpa from a coroutine */
  return reading.status;
}

/* allow_readers(): to be called before a node has a function as its source. */
static int allow_readers(lua_State *L) {
  binding_session(L)->read_function = read_function;
  return 0;
}

const luaL_Reg files_functions[] = {{"glob", glob}, {"allow_readers", allow_readers}, {NULL, NULL}};
