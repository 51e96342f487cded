/* Limpa as the guest of one Lua state: its session, and what the host allows it. */
#ifndef LIMPA_BINDING_GUEST_H
#define LIMPA_BINDING_GUEST_H

#include "base/files.h"
#include "binding/binding.h"
#include "limpa.h"

typedef struct Guest {
  Session session; /* first, so that it leads to the rest */
  size_t most_memory;
  unsigned most_threads;
  LimpaFiles host_files;
  FileSystem files;                  /* those, as the core calls them */
  size_t open_files;                 /* about how many datasets hold one */
  size_t files_in_use, bytes_in_use; /* the least since the last full collection */
} Guest;

static inline Guest *binding_guest(lua_State *L) {
  return (Guest *)binding_session(L);
}

/* A FileSystem that calls the host's, which must outlive it. */
FileSystem adapt_host_files(LimpaFiles *files);

/* Pushes one of Limpa's Lua modules, and loads it if need be. */
void push_own_module(lua_State *L, const char *name);

/* Makes the table on top of the stack limpa.core, and the other modules loadable. */
void open_modules(lua_State *L);

#endif
