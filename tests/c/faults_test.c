/* Makes the Nth allocation, or the Nth call of the system's files, fail. faults.lua does so for
 * every N in each of its scripts, and judges the outcome; this file checks that nothing leaks.
 * With an argument, only the scripts whose names match that Lua pattern are run. */
#include <fcntl.h>
#include <unistd.h>

#include "faults.h"
#include "host_check.h"

static const char *const KINDS[] = {[FAULT_MEMORY] = "memory", [FAULT_FILES] = "files", NULL};

/* The other scripts start no thread. */
#ifdef __SANITIZE_THREAD__
#define USUAL_SCRIPTS "threads"
#else
#define USUAL_SCRIPTS ""
#endif

/* arm(kind, nth, lasting) */
static int arm(lua_State *L) {
  fault_arm((FaultKind)luaL_checkoption(L, 1, NULL, KINDS), (long)luaL_checkinteger(L, 2),
            lua_toboolean(L, 3));
  return 0;
}

/* disarm() tells whether the fault happened. */
static int disarm(lua_State *L) {
  lua_pushboolean(L, fault_disarm());
  return 1;
}

/* printed() takes what has gone to standard output, which main has made a file. */
static int take_printed(lua_State *L) {
  fflush(stdout);
  size_t size = (size_t)lseek(STDOUT_FILENO, 0, SEEK_CUR);
  char *bytes = lua_newuserdata(L, size);
  REQUIRE(pread(STDOUT_FILENO, bytes, size, 0) == (ssize_t)size);
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  lua_pushlstring(L, bytes, size);
  return 1;
}

static int count_descriptors(void) {
  int count = 0;
  for (int file = 0; file < 1024; file++)
    count += fcntl(file, F_GETFD) != -1;
  return count;
}

static void *allocate(void *ledger, void *block, size_t old_size, size_t new_size) {
  if (new_size > old_size && fault_strikes(FAULT_MEMORY))
    return NULL;
  return ledger_allocate(ledger, block, old_size, new_size);
}

/* Gives a script a Lua state of its own. False if there is no such script. */
static bool sweep(int place, const char *pattern, int *failures) {
  static const luaL_Reg functions[] = {
      {"arm", arm}, {"disarm", disarm}, {"printed", take_printed}, {NULL, NULL}};
  Ledger ledger = {0};
  int descriptors = count_descriptors();
  lua_State *L = open_state((LimpaSettings){.allocate = allocate, .allocate_context = &ledger});
  REQUIRE(luaL_loadfile(L, "tests/c/faults.lua") == 0);
  luaL_newlib(L, functions);
  lua_pushinteger(L, place);
  lua_pushstring(L, pattern);
  if (lua_pcall(L, 3, 2, 0) != 0)
    require(false, lua_tostring(L, -1), __FILE__, __LINE__);
  char name[100];
  snprintf(name, sizeof name, "%s", lua_isnil(L, -2) ? "" : lua_tostring(L, -2));
  *failures += (int)lua_tointeger(L, -1);
  lua_close(L);
  if (ledger.bytes > 0 || count_descriptors() > descriptors) {
    fprintf(stderr, "%s: leaks %zu bytes and %d files\n", name, (size_t)ledger.bytes,
            count_descriptors() - descriptors);
    ++*failures;
  }
  return *name;
}

int main(int count, char **arguments) {
  FILE *printed = tmpfile();
  REQUIRE(printed && dup2(fileno(printed), STDOUT_FILENO) >= 0);
  fault_hook_libraries();
  int failures = 0;
  for (int place = 1; sweep(place, count > 1 ? arguments[1] : USUAL_SCRIPTS, &failures);)
    place++;
  fclose(printed);
  return failures > 0;
}
