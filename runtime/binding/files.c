/* What readers and writers need of the core, besides their operators. */
#include <stdlib.h>

#include "base/files.h"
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

/* run_text(run): the text that a finished run's only sink made. */
static int run_text(lua_State *L) {
  size_t count = 0;
  Step *const *steps = run_steps(check_run(L, 1), &count);
  push_slice(L, buffer_slice(&steps[count - 1]->result));
  return 1;
}

const luaL_Reg files_functions[] = {{"glob", glob}, {"run_text", run_text}, {NULL, NULL}};
