/* Copies a Lua table of options into a node, as plain data. */
#include <stdlib.h>

#include "binding/binding.h"

enum { MAX_OPTION_DEPTH = 1000 };

static const char FUNCTIONS[] = "limpa.functions";

/* The table is weak, so a function that refers to its own dataset can still be collected. */
static void push_function_table(lua_State *L) {
  if (!luaL_newmetatable(L, FUNCTIONS))
    return;
  lua_pushliteral(L, "v");
  lua_setfield(L, -2, "__mode");
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -2);
}

void push_option_function(lua_State *L, int64_t handle) {
  push_function_table(L);
  lua_pushnumber(L, (lua_Number)handle);
  lua_rawget(L, -2);
  lua_remove(L, -2);
}

/* A function's address is its handle: no other has it while the function lives. */
static int64_t register_function(lua_State *L) {
  int64_t handle = (int64_t)(uintptr_t)lua_topointer(L, -1);
  push_function_table(L);
  lua_pushnumber(L, (lua_Number)handle);
  lua_pushvalue(L, -3);
  lua_rawset(L, -3);
  lua_pop(L, 1);
  return handle;
}

static Status set_text(Option *option, Slice text, Arena *arena) {
  option->text = (Slice){arena_copy(arena, text), text.size};
  return option->text.bytes ? OK : ERR_MEMORY;
}

static Status copy_number(lua_State *L, Option *option, Arena *arena) {
  char text[NUMBER_TEXT_SIZE];
  option->number = lua_tonumber(L, -1);
  if (lua_isinteger(L, -1)) {
    option->type = OPTION_INTEGER;
    option->integer = (int64_t)lua_tointeger(L, -1);
    return set_text(option, (Slice){text, integer_print(option->integer, text)}, arena);
  }
  option->type = OPTION_DOUBLE;
  double number = option->number;
  option->integer = fabs(number) < 0x1p63 ? (int64_t)number : number > 0 ? INT64_MAX : INT64_MIN;
  if (isfinite(number))
    return set_text(option, (Slice){text, double_print(number, text)}, arena);
  return set_text(option,
                  slice_of(isnan(number) ? "NaN"
                           : number > 0  ? "Infinity"
                                         : "-Infinity"),
                  arena);
}

static Status copy_value(lua_State *L, Option *option, Arena *arena, int depth, Error *error);

static uint32_t count_named(lua_State *L) {
  uint32_t named = 0;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    named += lua_type(L, -2) == LUA_TSTRING;
  return named;
}

static int compare_keys(const void *a, const void *b) {
  return strcmp(((const Option *)a)->key, ((const Option *)b)->key);
}

static Status copy_named(lua_State *L, Option *named, Arena *arena, int depth, Error *error) {
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      continue;
    TRY(copy_value(L, &named[count], arena, depth, error));
    if (!(named[count++].key = arena_copy(arena, slice_of(name_in(check_slice(L, -2))))))
      return ERR_MEMORY;
  }
  qsort(named, count, sizeof *named, compare_keys);
  return OK;
}

static Status copy_table(lua_State *L, Option *table, Arena *arena, int depth, Error *error) {
  if (depth > MAX_OPTION_DEPTH || !lua_checkstack(L, LUA_MINSTACK))
    return FAIL(error, ERR_USAGE,
                "options may be nested at most %d deep, and not within themselves",
                MAX_OPTION_DEPTH);
  table->type = OPTION_TABLE;
  table->count = (uint32_t)lua_rawlen(L, -1);
  table->named = count_named(L);
  Option *items = ARENA_ARRAY(arena, Option, (size_t)table->count + table->named);
  if (!items)
    return ERR_MEMORY;
  table->items = items;
  for (uint32_t i = 0; i < table->count; i++) {
    lua_rawgeti(L, -1, (int)i + 1);
    TRY(copy_value(L, &items[i], arena, depth + 1, error));
    lua_pop(L, 1);
  }
  return copy_named(L, items + table->count, arena, depth + 1, error);
}

/* Copies the value at the top. Datasets and dr.null read as nil. */
static Status copy_value(lua_State *L, Option *option, Arena *arena, int depth, Error *error) {
  *option = (Option){.text = {no_text, 0}};
  switch (lua_type(L, -1)) {
  case LUA_TBOOLEAN:
    option->type = OPTION_BOOLEAN;
    option->integer = lua_toboolean(L, -1);
    return set_text(option, slice_of(option->integer ? "true" : "false"), arena);
  case LUA_TNUMBER:
    return copy_number(L, option, arena);
  case LUA_TSTRING:
    option->type = OPTION_STRING;
    return set_text(option, check_slice(L, -1), arena);
  case LUA_TTABLE:
    return copy_table(L, option, arena, depth, error);
  case LUA_TFUNCTION:
    option->type = OPTION_FUNCTION;
    option->integer = register_function(L);
    return OK;
  default:
    return OK;
  }
}

Status copy_options(lua_State *L, int index, Node *node, Error *error) {
  int top = lua_gettop(L);
  lua_pushvalue(L, index);
  Option options; /* the node never sees a half-made one */
  Status status = copy_value(L, &options, &node->arena, 0, error);
  if (status == OK)
    node->options = options;
  lua_settop(L, top);
  return status;
}
