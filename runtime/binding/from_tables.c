/* Copies Lua tables into datasets. */
#include "binding/loading.h"
#include "binding/value.h"

/* The arguments of from_rows and from_columns. */
enum { SOURCE = 1, COUNT, NESTED, NAMES, DETAILS, PLACES, IS_SELECTION };

static Status add_field(lua_State *L, Loading *loading) {
  Cell name;
  TRY(cell_of_value(L, NESTED, &loading->scratch, &name, &loading->error));
  return node_new_field(loading->node, name_in(check_slice(L, -1)), KIND_UNKNOWN, &loading->error);
}

static Status begin(lua_State *L, const char *source, Loading **loading) {
  lua_settop(L, IS_SELECTION);
  TRY(loading_push(L, DETAILS, source, loading));
  for (int place = 1; place <= (int)lua_rawlen(L, NAMES); place++) {
    lua_rawgeti(L, NAMES, place);
    Status status = add_field(L, *loading);
    lua_pop(L, 1);
    TRY(status);
  }
  return loading_begin(*loading, (uint64_t)lua_tointeger(L, COUNT));
}

/* Pops a value into the row that is being made. */
static inline Status take_value(lua_State *L, Loading *loading, uint32_t column) {
  Status status =
      cell_of_value(L, NESTED, &loading->text, loading_cell(loading, column), &loading->error);
  lua_pop(L, 1);
  return status == OK ? OK : loading_locate(loading, column, status);
}

/* Pushes a row as a table that `next` sees all of, if it is a table. */
static bool push_row(lua_State *L, int place) {
  lua_rawgeti(L, SOURCE, place);
  if (!lua_istable(L, -1))
    return false;
  if (lua_getmetatable(L, -1)) {
    lua_getfield(L, NESTED, "plain");
    lua_pushvalue(L, -3);
    lua_pushvalue(L, NAMES);
    lua_call(L, 2, 1);
    lua_replace(L, -3);
    lua_pop(L, 1);
  }
  return true;
}

/* Rows that were made alike list their keys alike, so the last row tells which column
 * comes next. */
typedef struct Guess {
  const char *name; /* the Lua string's own bytes, which NAMES keeps in place */
  uint32_t column;
} Guess;

/* The column of the key that lies under its value, or NO_COLUMN. */
static uint32_t find_column(lua_State *L, Guess *guess) {
  if (lua_type(L, -2) == LUA_TSTRING && lua_tostring(L, -2) == guess->name)
    return guess->column;
  lua_pushvalue(L, -2);
  lua_rawget(L, PLACES);
  int place = (int)lua_tointeger(L, -1);
  lua_rawgeti(L, NAMES, place);
  *guess = (Guess){lua_tostring(L, -1), (uint32_t)place - 1};
  lua_pop(L, 2);
  return guess->column;
}

static Status refuse_key(lua_State *L, Loading *loading) {
  const char *problem = !lua_toboolean(L, IS_SELECTION)
                            ? "its keys must be strings; for rows that are lists, give fieldNames"
                            : "it has a key that is no name, and no place in fieldNames";
  return loading_locate(loading, NO_COLUMN, FAIL(&loading->error, ERR_DATA, "%s", problem));
}

/* ERR_CANCELLED stands for a name that was not foreseen. */
static Status take_row(lua_State *L, Loading *loading, Guess *guesses) {
  const Guess *last = guesses + loading->node->schema.count;
  lua_pushnil(L);
  for (Guess *guess = guesses; lua_next(L, -2); guess += guess < last) {
    uint32_t column = find_column(L, guess);
    if (column != NO_COLUMN)
      TRY(take_value(L, loading, column));
    else if (lua_type(L, -2) != LUA_TSTRING)
      return refuse_key(L, loading);
    else if (!lua_toboolean(L, IS_SELECTION))
      return ERR_CANCELLED;
    else
      lua_pop(L, 1);
  }
  lua_pop(L, 1);
  return loading_end_row(loading);
}

static Status take_rows(lua_State *L, Loading *loading) {
  Guess *guesses = ARENA_ZEROED(&loading->scratch, Guess, loading->node->schema.count + 1);
  if (!guesses)
    return ERR_MEMORY;
  for (int place = 1, count = (int)lua_tointeger(L, COUNT); place <= count; place++) {
    if (!push_row(L, place)) {
      error_set(&loading->error, "it must be a table, not %s", luaL_typename(L, -1));
      return loading_locate(loading, NO_COLUMN, ERR_DATA);
    }
    TRY(take_row(L, loading, guesses));
  }
  return OK;
}

static Status take_columns(lua_State *L, Loading *loading) {
  for (int place = 1, count = (int)lua_tointeger(L, COUNT); place <= count; place++) {
    for (uint32_t column = 0; column < loading->node->schema.count; column++) {
      lua_rawgeti(L, SOURCE, (int)column + 1);
      lua_rawgeti(L, -1, place);
      TRY(take_value(L, loading, column));
      lua_pop(L, 1);
    }
    TRY(loading_end_row(loading));
  }
  return OK;
}

static int load(lua_State *L, const char *source, Status (*take)(lua_State *, Loading *)) {
  Loading *loading;
  Status status = begin(L, source, &loading);
  status = status == OK ? take(L, loading) : status;
  lua_settop(L, IS_SELECTION + 2);
  if (status == ERR_CANCELLED)
    return 0;
  return loading_return(L, status);
}

/* from_rows(rows, count, nested, names, details, places by key, is_selection). Unless the names are
 * a selection, it gives nothing at a name that is not among them. */
static int from_rows(lua_State *L) {
  return load(L, "fromRows", take_rows);
}

/* from_columns(list of lists, count, nested, names, details) */
static int from_columns(lua_State *L) {
  return load(L, "fromColumns", take_columns);
}

/* row_names(rows, count, nested): the set of the strings that the rows have for keys. */
static int row_names(lua_State *L) {
  lua_settop(L, NAMES);
  lua_newtable(L);
  int names = lua_gettop(L);
  for (int place = 1; place <= lua_tointeger(L, COUNT) && push_row(L, place); place++) {
    for (lua_pushnil(L); lua_next(L, -2); lua_settop(L, names + 2)) {
      if (lua_type(L, -2) != LUA_TSTRING)
        continue;
      lua_pushvalue(L, -2);
      lua_pushboolean(L, true);
      lua_rawset(L, names);
    }
    lua_pop(L, 1);
  }
  lua_settop(L, names);
  return 1;
}

/* list_length(table): its greatest key, holes allowed; nil if it has a key that is no place. */
static int list_length(lua_State *L) {
  lua_Integer length = 0;
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
    lua_Integer place = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (place < 1 || place >= INT32_MAX)
      return 0;
    length = place > length ? place : length;
  }
  lua_pushinteger(L, length);
  return 1;
}

const luaL_Reg from_tables_functions[] = {{"from_rows", from_rows},
                                          {"from_columns", from_columns},
                                          {"row_names", row_names},
                                          {"list_length", list_length},
                                          {NULL, NULL}};
