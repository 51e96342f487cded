/* A game loop that reloads items.csv whenever it changes, without missing a frame.
 *
 *   game [LOADS]     run it beside items.lua; it ends after so many loads, if that is given
 */
#include <lauxlib.h>
#include <limpa.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { FRAME_NANOSECONDS = 16666667, BUDGET_MILLISECONDS = 2, ITEMS = 1 };

static bool has_changed(const char *path, struct timespec *seen) {
  struct stat file;
  if (stat(path, &file) != 0 ||
      (file.st_mtim.tv_sec == seen->tv_sec && file.st_mtim.tv_nsec == seen->tv_nsec))
    return false;
  *seen = file.st_mtim;
  return true;
}

/* Gives the loader its share of the frame. Tells whether a load has ended, well or badly. */
static bool update_items(lua_State *L) {
  lua_getfield(L, ITEMS, "update");
  lua_pushinteger(L, BUDGET_MILLISECONDS);
  lua_call(L, 1, 1);
  bool has_ended = lua_isstring(L, -1);
  if (has_ended)
    puts(lua_tostring(L, -1));
  fflush(stdout);
  lua_pop(L, 1);
  return has_ended;
}

static int play(lua_State *L) {
  lua_Integer loads = luaL_optinteger(L, 1, -1);
  luaL_openlibs(L);
  limpa_open(L, &(LimpaSettings){.memory_limit = 256 << 20});
  lua_settop(L, 0);
  if (luaL_dofile(L, "items.lua"))
    return lua_error(L);
  for (struct timespec seen = {0}; loads != 0; loads -= update_items(L)) {
    if (has_changed("items.csv", &seen)) {
      lua_getfield(L, ITEMS, "reload");
      lua_pushliteral(L, "items.csv");
      lua_call(L, 1, 0);
    }
    nanosleep(&(struct timespec){.tv_nsec = FRAME_NANOSECONDS}, NULL); /* the rest of the game */
  }
  return 0;
}

int main(int argc, char **argv) {
  lua_State *L = luaL_newstate();
  lua_pushcfunction(L, play);
  lua_pushstring(L, argc > 1 ? argv[1] : NULL);
  int failed = lua_pcall(L, 1, 0, 0);
  if (failed)
    fprintf(stderr, "game: %s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
