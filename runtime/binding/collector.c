/* Lua sees a dataset as a few bytes, and would be in no hurry to free its rows or close its file.
 * Each call of an operator therefore tells the collector what the core has taken since the last. */
#include "binding/guest.h"

enum { LEAST_DEBT = 64 << 10, MOST_STRAY_FILES = 128 };

/* Whether garbage could soon use up the descriptors, or the memory limit. */
static bool is_pressed(Guest *guest, size_t used) {
  guest->files_in_use = min_size(guest->files_in_use, guest->open_files);
  guest->bytes_in_use = min_size(guest->bytes_in_use, used);
  return guest->open_files - guest->files_in_use > MOST_STRAY_FILES ||
         used - guest->bytes_in_use > guest->session.host.memory.limit / 4;
}

/* A host that has stopped the collector has its own time for it, so only need overrules that. */
static int feed_collector(lua_State *L) {
  Guest *guest = binding_guest(L);
  size_t used = guest->session.host.memory.used, before = guest->session.memory_felt;
  if (is_pressed(guest, used)) {
    lua_gc(L, LUA_GCCOLLECT, 0);
    guest->files_in_use = guest->open_files;
    guest->bytes_in_use = guest->session.memory_felt = guest->session.host.memory.used;
  } else if (used < before || used - before >= LEAST_DEBT) {
    if (used > before && lua_gc(L, LUA_GCISRUNNING, 0) == 1)
      lua_gc(L, LUA_GCSTEP, (int)min_size((used - before) >> 10, INT32_MAX));
    guest->session.memory_felt = guest->session.host.memory.used;
  }
  return 0;
}

const luaL_Reg collector_functions[] = {{"feed_collector", feed_collector}, {NULL, NULL}};
