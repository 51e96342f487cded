/* The module limpa.terminal: what the command needs of the system that Lua's library lacks. */
#include <dirent.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system.h"
#include "cli/cli.h"

enum { USUAL_WIDTH = 80 };

/* width(stream): the columns of the terminal on "stdin", "stdout" or "stderr"; nil if it
 * is none. */
static int terminal_width(lua_State *L) {
  static const char *const streams[] = {"stdin", "stdout", "stderr", NULL};
  struct winsize size;
  if (ioctl(luaL_checkoption(L, 1, NULL, streams), TIOCGWINSZ, &size) != 0)
    return 0;
  lua_pushinteger(L, size.ws_col ? size.ws_col : USUAL_WIDTH);
  return 1;
}

static int terminal_seconds(lua_State *L) {
  lua_pushnumber(L, system_seconds());
  return 1;
}

/* list(folder): its entries' names, those of folders ending in a slash. */
static int terminal_list(lua_State *L) {
  DIR *folder = opendir(luaL_checkstring(L, 1));
  lua_newtable(L);
  if (!folder)
    return 1;
  int count = 0;
  for (struct dirent *entry; (entry = readdir(folder));) {
    struct stat facts;
    bool is_folder =
        fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0 && S_ISDIR(facts.st_mode);
    lua_pushfstring(L, "%s%s", entry->d_name, is_folder ? "/" : "");
    lua_rawseti(L, -2, ++count);
  }
  closedir(folder);
  return 1;
}

int open_terminal(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"width", terminal_width},
      {"seconds", terminal_seconds},
      {"list", terminal_list},
      {"stopped", terminal_stopped},
      {"resume", terminal_resume},
      {"editor", terminal_editor},
      {NULL, NULL},
  };
  luaL_newlib(L, functions);
  return 1;
}
