/* What the tests that play a host program share. */
#ifndef LIMPA_TESTS_HOST_CHECK_H
#define LIMPA_TESTS_HOST_CHECK_H

#include <lauxlib.h>
#include <lualib.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "limpa.h"

#define REQUIRE(condition) require((condition), #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *text, const char *file, int line) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: %s\n", file, line, text);
  _Exit(EXIT_FAILURE);
}

/* An allocator that counts, and can refuse. */
typedef struct Ledger {
  atomic_size_t bytes, peak;
  atomic_long until_failure; /* the allocation that brings it from 1 to 0 fails */
} Ledger;

static inline void *ledger_allocate(void *context, void *block, size_t old_size, size_t new_size) {
  Ledger *ledger = context;
  if (new_size > old_size && --ledger->until_failure == 0)
    return NULL;
  size_t bytes = atomic_fetch_add(&ledger->bytes, new_size - old_size) + new_size - old_size;
  if (bytes > ledger->peak)
    ledger->peak = bytes;
  if (new_size > 0)
    return realloc(block, new_size);
  free(block);
  return NULL;
}

static inline LimpaSettings settings_of(Ledger *ledger, unsigned threads) {
  return (LimpaSettings){
      .allocate = ledger_allocate, .allocate_context = ledger, .threads = threads};
}

static inline void run(lua_State *L, const char *code) {
  if (luaL_dostring(L, code) != 0)
    require(false, lua_tostring(L, -1), code, 0);
}

/* Gives a state the globals `dr`, and `fails(words, function, arguments...)`. */
static inline lua_State *with_limpa(lua_State *L, LimpaSettings settings) {
  limpa_open(L, &settings);
  lua_setglobal(L, "dr");
  run(L, "function fails(words, ...)"
         "  local succeeded, problem = pcall(...)"
         "  assert(not succeeded, 'expected: ' .. words)"
         "  assert(problem:find(words, 1, true), problem)"
         "end");
  return L;
}

static inline lua_State *open_state(LimpaSettings settings) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  return with_limpa(L, settings);
}

#endif
